// Every signal, live. Only the rows in sight exist, so thousands cost no more than twenty.

import { get } from "../api.js";
import { html, setAttributes, setText, syncList } from "../dom.js";
import { createRow, showRow } from "./io/row.js";

const SPARE_ROWS = 6; // on each side of those in sight

const FILTERS = {
  All: () => true,
  Inputs: (signal) => !signal.output && !signal.handshake,
  Outputs: (signal) => signal.output && !signal.handshake,
  Robot: (signal) => signal.handshake,
  "Not good": (_, reading) => Boolean(reading) && reading.quality !== "good",
  Forced: ({ name }, reading, forces) => reading?.forced || forces.some(({ signal }) => signal === name),
};

export async function open(root, { layout }) {
  const signals = layout.signals.map((signal) => ({
    ...signal,
    words: [signal.name, signal.label, signal.device, signal.address].join(" ").toLowerCase(),
  }));
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search signals", oninput: narrow });
  const filters = Object.keys(FILTERS).map((name) =>
    html("button", { type: "button", onclick: () => choose(name) }, name),
  );
  const count = html("span", { role: "columnheader" });
  const headings = ["Address", "Value", "Quality", "Read", "Changed", ""];
  const head = html("div", { class: "signal head", role: "row" }, count, headings.map((text) => html("span", { role: "columnheader" }, text)));
  const rows = html("div", { class: "rows", role: "rowgroup" });
  const nothing = html("p", { class: "empty", hidden: true }, "No signal matches.");
  const scroller = html("div", { class: "scroller", tabindex: 0, onscroll: draw }, rows, nothing);
  root.append(
    html("div", "toolbar", search, html("div", "segments", filters)),
    html("div", { class: "card list", role: "table", "aria-label": "Signals" }, head, scroller),
  );

  let [found, filter, status, manual] = [signals, "All", null, null];
  let situation = null;

  function choose(name) {
    filter = name;
    for (const button of filters) setAttributes(button, { "aria-pressed": String(button.textContent === name) });
    narrow();
  }

  function narrow() {
    const words = search.value.toLowerCase().split(/\s+/);
    found = signals.filter((signal) => words.every((word) => signal.words.includes(word)));
    scroller.scrollTop = 0;
    draw();
  }

  function draw() {
    if (!status) return;
    const listed = found.filter((signal) => FILTERS[filter](signal, status.signals[signal.name], status.forces));
    const rowPx = parseFloat(getComputedStyle(rows).getPropertyValue("--row"));
    const inSight = Math.ceil(scroller.clientHeight / rowPx);
    const top = Math.min(Math.floor(scroller.scrollTop / rowPx), listed.length - inSight);
    const first = Math.max(0, top - SPARE_ROWS);
    rows.style.height = `${listed.length * rowPx}px`;
    rows.style.paddingTop = `${first * rowPx}px`;
    syncList(rows, listed.slice(first, first + inSight + 2 * SPARE_ROWS), {
      key: (signal) => signal.name,
      create: createRow,
      update: (row, signal) => showRow(row, signal, status, manual),
    });
    setText(count, `Signals: ${listed.length}${listed.length < signals.length ? ` of ${signals.length}` : ""}`);
    nothing.hidden = listed.length > 0;
  }

  /** What may be forced changes only with the mode and the state, and is costly to ask. */
  async function learnForcing() {
    const asked = (situation = situationOf(status));
    const { ok, body } = await get("/api/manual");
    if (asked !== situation) return;
    if (ok) manual = { forceable: new Set(body.forceable), refusal: body.force_refusal };
    else situation = null;
    draw();
  }

  choose(filter);
  return {
    show(latest) {
      status = latest;
      if (situationOf(status) !== situation) learnForcing();
      draw();
    },
  };
}

const situationOf = ({ state, unit_mode, dry, forces }) => `${state} ${unit_mode} ${dry} ${forces.length}`;
