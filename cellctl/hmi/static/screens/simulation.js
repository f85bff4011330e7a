// Failures to inject, their repairs, and what else hands could do to the simulated cell.

import { get } from "../api.js";
import { html, setAttributes, setText, syncList } from "../dom.js";
import { commandButton, setCommand, showChoices } from "../send.js";
import { capitalise } from "../words.js";

const HINT = "Some failures wait for their moment, such as the next grip.";

const UNSAFE = "A failure has struck that no hand can safely repair. Use Recovery, on the Overview.";

const pathOf = (id) => `/api/sim/${encodeURIComponent(id)}`;

const card = (title, ...children) =>
  html("section", { class: "card stack", "aria-label": title }, html("h2", "caption", title), ...children);

function createInjector(failures) {
  const option = (value, label) => html("option", { value }, capitalise(label));
  const kind = html("select", { onchange: listTargets }, failures.map((each) => option(each.kind, each.label)));
  const target = html("select", { onchange: () => setText(said, HINT) });
  const said = html("p", { class: "said quiet", role: "status" });
  let sent = "";
  function body() {
    sent = `${kind.selectedOptions[0].text} (${target.selectedOptions[0].text})`;
    setText(said, HINT);
    return { kind: kind.value, target: target.value };
  }
  const onDone = () => setText(said, `Injected: ${sent}. Its repair is offered once it has struck.`);
  const inject = commandButton({ label: "Inject", role: "engineer", path: "/api/failures", body, onDone }, "simulated");
  function listTargets() {
    const [{ targets }, before] = [failures[kind.selectedIndex], target.value];
    target.replaceChildren(...targets.map(({ name, label }) => option(name, label)));
    target.selectedIndex = Math.max(0, targets.findIndex(({ name }) => name === before));
    setText(said, HINT);
  }
  listTargets();
  const field = (label, select) => html("label", "field", label, select);
  return card("Inject a failure", field("Failure", kind), html("div", "aim", field("Where", target), inject), said);
}

/** Parts come and go all the time, so every place keeps its buttons, on offer or not. */
function handsAt({ name, holds = "one", full, parts_arrive, parts_leave }, offered) {
  const hand = (verb, label, otherwise) => {
    const id = `${verb}-${name}`;
    return { label, path: pathOf(id), refusal: offered.has(id) ? null : otherwise };
  };
  const flow = (stop, restart, machine) =>
    offered.has(`${restart}-${name}`) ? hand(restart, `Restart ${machine}`) : hand(stop, `Stop ${machine}`);
  if (holds === "tray") return [hand("swap", "Swap", "It is out, or the robot is in it"), flow("starve", "feed", "swapping")];
  if (holds !== "one") return full ? [flow("block", "unblock", holds === "belt" ? "belt" : "emptying")] : [];
  return [
    hand("put", "Put in", "No part can be put there now"),
    hand("take", "Take out", "There is no part there"),
    parts_arrive ? flow("starve", "feed", "feeder") : parts_leave && flow("block", "unblock", "conveyor"),
  ].filter(Boolean);
}

function createHands(layout) {
  const nests = layout.stations.flatMap((station) => station.nests).filter(({ holds, full }) => holds === "one" || holds === "tray" || full);
  const places = [...nests, ...layout.grippers];
  const list = html("ul", "stack");
  const jog = commandButton({ label: "Jog the robot home", path: pathOf("jog") }, "simulated");
  const element = card("By hand", list, layout.has_robot && jog);
  element.hidden = places.length === 0 && !layout.has_robot;
  return {
    element,
    show(actions) {
      const offered = new Set(actions.map(({ id }) => id));
      setCommand(jog, { refusal: offered.has("jog") ? null : "The robot is home, or not held" });
      syncList(list, places, {
        key: ({ name }) => name,
        create: ({ label }) => html("li", "place", html("p", "", html("strong", "", capitalise(label)), html("small", "truth")), html("div", "hands")),
        update(row, place) {
          const full = offered.has(`take-${place.name}`);
          const stopped = ["feed", "unblock"].some((verb) => offered.has(`${verb}-${place.name}`));
          setText(row.querySelector(".truth"), (place.holds ?? "one") !== "one" ? capitalise(place.holds) : full ? "Has a part" : "Empty");
          setAttributes(row, { "data-full": full, "data-stopped": stopped });
          showChoices(row.querySelector(".hands"), handsAt(place, offered), "simulated");
        },
      });
    },
  };
}

/** The injections that have not struck yet, in the words that they were chosen by. */
function createWaiting(failures) {
  const names = new Map(
    failures.flatMap(({ kind, label, targets }) => targets.map((at) => [`cancel-${kind}-${at.name}`, `${label} (${at.label})`])),
  );
  const list = html("ul", "stack");
  const element = card("Waiting to strike", list);
  const cancel = (id) => commandButton({ label: "Cancel", path: pathOf(id), steady: true }, "simulated");
  return {
    element,
    show(actions) {
      const waiting = actions.filter(({ id }) => id.startsWith("cancel-"));
      element.hidden = waiting.length === 0;
      syncList(list, waiting, {
        key: ({ id }) => id,
        create: ({ id, label }) => html("li", "aim waiting", html("p", "", names.get(id) ?? label), cancel(id)),
      });
    },
  };
}

function createDamage() {
  const list = html("ul", "stack damage");
  const element = card("Damage", list, html("p", "quiet", "The latest comes first. The list is kept until the service restarts."));
  return {
    element,
    show(damage) {
      element.hidden = damage.length === 0;
      syncList(list, [...damage].reverse(), {
        create: () => html("li"),
        update: (item, text) => setText(item, `${capitalise(text)}.`),
      });
    },
  };
}

export async function open(root, { layout }) {
  const { ok, body } = await get("/api/failures");
  const failures = ok ? body : [];
  const injector = ok ? createInjector(failures) : card("Inject a failure", html("p", "quiet", body.detail));
  const [repairs, sound] = [html("div", "stack"), html("p", "quiet", "Nothing is broken.")];
  const unsafe = html("p", "", UNSAFE);
  const repairing = card("Repairs", repairs, unsafe, sound);
  const [hands, waiting, damage] = [createHands(layout), createWaiting(failures), createDamage()];
  root.append(html("div", "stack", injector, waiting.element, repairing, damage.element), hands.element);
  return {
    show({ sim_actions, sim_damage, sim_unsafe_repair }) {
      const due = sim_actions.filter(({ repair }) => repair);
      showChoices(repairs, due.map(({ id, label }) => ({ label, path: pathOf(id), steady: true })), "simulated");
      waiting.show(sim_actions);
      damage.show(sim_damage);
      const needsRepair = due.length > 0 || sim_unsafe_repair;
      unsafe.hidden = !sim_unsafe_repair;
      sound.hidden = needsRepair;
      repairing.hidden = !needsRepair && !(waiting.element.hidden && damage.element.hidden);
      hands.show(sim_actions);
    },
  };
}
