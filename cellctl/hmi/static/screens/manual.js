// Manual mode. The service lists every control with its refusal, so no interlock lives here.

import { get } from "../api.js";
import { html, setAttributes, setText } from "../dom.js";
import { showChoices, toCommand } from "../send.js";
import { roleRefusal } from "../session.js";
import { capitalise } from "../words.js";
import { createOutputs } from "./manual/outputs.js";

// Judging every control costs the service time, so ask when the situation changes, and else seldom.
const REFRESH_MS = 900;
const situationOf = ({ state, hold, unit_mode, dry, forces, faults }) =>
  JSON.stringify([state, hold, unit_mode, dry, forces.length, faults.length]);

const PENDANT = "This robot leads: move it, and work its jaws, on its pendant.";

const forEngineer = (control) => ({ ...toCommand(control), role: "engineer" });

/** When the strip of forces comes or goes, these shift onto each other's places. */
const singleAction = (control) => ({ ...forEngineer(control), steady: true });

/** Going back to Production is the one thing here that an operator may do. */
const toMode = (control) => (control.args.mode === "production" ? toCommand(control) : forEngineer(control));

/** A refusal that a whole group shares is shown without a press. */
function sharedRefusal(controls) {
  const refusals = new Set(controls.map(({ refusal }) => refusal));
  return capitalise((refusals.size === 1 && controls[0].refusal) || "");
}

function createGroup(title) {
  const [note, buttons] = [html("span", "note"), html("div", "choices")];
  const header = html("header", "", html("h2", "caption", title), note);
  const element = html("section", { class: "card stack", "aria-label": title }, header, buttons);
  return {
    element,
    show(controls, remark = "") {
      element.hidden = controls.length === 0;
      setText(note, sharedRefusal(controls) || remark);
      showChoices(buttons, controls.map(singleAction), "moves");
    },
  };
}

/** With several tools, a nest's poses are listed for each. */
function createMoves(layout) {
  const tools = [undefined, ...layout.tools.map(({ name }) => name)];
  const groups = ["Move to", ...layout.tools.map(({ label }) => `Move the ${label} to`)].map(createGroup);
  return {
    element: html("div", "stack", groups.map(({ element }) => element)),
    show(controls, { robot_at }) {
      const where = robot_at ? `The robot is at ${robot_at}` : "";
      const named = controls.map((control) => ({ ...control, label: control.args.pose }));
      groups.forEach((group, at) => group.show(named.filter(({ args }) => args.gripper === tools[at]), at ? "" : where));
    },
  };
}

function createProgram(layout) {
  const [modes, running, dry] = [html("div", "segments"), html("div", "segments"), html("div", "segments")];
  const next = html("p", "next");
  const column = (title, buttons) => html("div", "stack", html("h2", "caption", title), buttons);
  return {
    element: html("section", "card program", column("Mode", modes), column("Program", running), column("Without parts", dry), next),
    show(manual, status) {
      // The mode that the cell is in is no button to refuse: it is the one that is lit.
      const current = manual.modes.map(({ args }) => args.mode === status.unit_mode);
      showChoices(modes, manual.modes.map((mode, at) => toMode(current[at] ? { ...mode, refusal: null } : mode)));
      current.forEach((lit, at) => setAttributes(modes.children[at], { "aria-pressed": String(lit) }));
      const [switches, moving] = [true, false].map((isDry) => manual.program.filter(({ command }) => (command === "dry") === isDry));
      showChoices(running, moving.map(forEngineer), "moves");
      showChoices(dry, switches.map(forEngineer));
      dry.classList.toggle("on", status.dry);
      setText(next, whatNext(status, moving, layout));
      next.classList.toggle("waiting", Boolean(status.next_action));
    },
  };
}

function whatNext({ next_action, unit_mode }, controls, { robot_leads, machines, indexers }) {
  if (next_action) return `Next step: ${next_action}`;
  if (roleRefusal("engineer")) return "Only an engineer can use Manual mode.";
  const others = [!robot_leads && "robot, jaws", machines.length > 0 && "machines", indexers.length > 0 && "tables"].filter(Boolean).join(", ");
  const singly = others ? `${others} and outputs` : "outputs";
  if (unit_mode !== "manual") return `Choose Manual to step the program, or to work the ${singly} singly.`;
  return sharedRefusal(controls) || "Striped buttons move the machine at one press.";
}

export async function open(root, { layout, closed }) {
  const [program, moves, jaws] = [createProgram(layout), createMoves(layout), createGroup("Jaws")];
  const [machines, tables] = [createGroup("Machines"), createGroup("Index tables")];
  const turns = ({ args }) => layout.indexers.some(({ index }) => index === args.output);
  const outputs = createOutputs(layout, singleAction);
  const problem = html("p", { class: "empty", hidden: true });
  const groups = html("div", { class: "groups", hidden: true }, program.element, moves.element, jaws.element, machines.element, tables.element, outputs.element);
  if (layout.robot_leads) program.element.after(html("p", "card quiet pendant", PENDANT));
  root.append(problem, groups);
  let [status, manual, asked] = [null, null, null];

  function draw() {
    if (!manual) return;
    program.show(manual, status);
    moves.show(manual.moves, status);
    jaws.show(layout.robot_leads ? [] : manual.jaws);
    machines.show(manual.machines.filter((control) => !turns(control)));
    tables.show(manual.machines.filter(turns));
    outputs.show(manual.outputs, status);
  }

  async function refresh() {
    asked = { situation: situationOf(status), atMs: performance.now(), answered: false };
    const { ok, body } = await get("/api/manual");
    asked.answered = true;
    if (ok) manual = body;
    setText(problem, manual ? "" : body.detail);
    [problem.hidden, groups.hidden] = [Boolean(manual), !manual];
    show(status);
  }

  function show(latest) {
    status = latest;
    const stale = () => asked.situation !== situationOf(status) || performance.now() - asked.atMs > REFRESH_MS;
    if (!closed.aborted && (!asked || (asked.answered && stale()))) refresh();
    draw();
  }

  return { show };
}
