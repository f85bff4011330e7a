// The timing diagram: lanes that stay at the top, and under them a row for each signal.

import { html, setAttributes, setText, svg } from "../../dom.js";
import { capitalise, spell } from "../../words.js";
import { clamp, sampleAt } from "./playhead.js";
import { LANE, ROW, axis, backdrop, faultMarks, hatching, lane, rangeOf, upright, wave, xOf } from "./shapes.js";

/** `focus` is the fault that the user came for, if any. */
export function createDiagram(cycle, playhead, { focus, closed }) {
  const rows = inOrder(cycle, focus).map(createRow);
  const telling = rows.filter((row) => row.telling);
  const lanes = ["Time", "Phase", ...(cycle.layout.has_robot ? ["Robot to"] : [])];
  const [head, body] = [createPlot(playhead), createPlot(playhead)];
  const labels = html("div", "labels");
  const others = html("button", { class: "others", onclick: () => showRows(shown === rows ? telling : rows) });
  const element = html(
    "div",
    { class: "card timing", role: "group", "aria-label": "Timing diagram", tabindex: 0 },
    html("div", "lanes", html("div", "", lanes.map((name) => html("p", "", name))), head.element),
    html("div", "signals", labels, body.element),
    rows.length > telling.length && others,
  );
  let shown = [];
  let drawn = "";

  function showRows(wanted) {
    shown = wanted;
    labels.replaceChildren(...shown.map((row) => row.label));
    setText(others, shown === rows ? "Show only those that changed" : `Show ${rows.length - telling.length} more signals`);
    setAttributes(head.element, { height: lanes.length * LANE });
    show();
  }

  function draw(scale) {
    const { holds, faults } = cycle;
    const { tops, height } = layOut(shown);
    setAttributes(body.element, { height });
    head.drawing.replaceChildren(
      hatching(),
      ...backdrop(scale, holds),
      ...axis(scale),
      ...lane(scale, cycle.phases, LANE, "phase", (step) => [step, step.split(", ").at(-1)]),
      ...lane(scale, cycle.moves, 2 * LANE, "move"),
      // The robot stands still in a hold, which leaves its lane free.
      ...["held", "suspended"].flatMap((state) => {
        const bands = holds.filter(({ label }) => label === state);
        return lane(scale, bands, (lanes.length - 1) * LANE, state, (label) => [capitalise(label)]);
      }),
      ...faultMarks(scale, faults, { flagged: true }),
    );
    body.drawing.replaceChildren(
      ...backdrop(scale, holds),
      ...shown.flatMap((row, n) => wave(scale, row.trace, row.range, tops[n], playhead.end)),
      ...faultMarks(scale, faults),
    );
  }

  function show() {
    const scale = { from: playhead.from, span: playhead.span, width: head.element.clientWidth };
    const wanted = JSON.stringify([scale, shown.length]);
    if (scale.width > 0 && wanted !== drawn) draw(scale);
    drawn = wanted;
    const x = clamp(xOf(scale, playhead.at), 1, scale.width - 1);
    for (const { cursor } of [head, body]) setAttributes(cursor, { x1: x, x2: x });
    for (const row of shown) showValue(row, playhead.at);
  }

  const resizing = new ResizeObserver(show);
  resizing.observe(element);
  closed.addEventListener("abort", () => resizing.disconnect());
  showRows(telling);
  return { element, show };
}

/** A signal that a fault names takes as many rows as its name needs. */
function layOut(rows) {
  let height = 0;
  const tops = rows.map(({ label, named }) => {
    const room = named ? ROW * Math.max(1, Math.ceil(label.firstElementChild.offsetHeight / ROW)) : ROW;
    label.style.height = `${room}px`;
    height += room;
    return height - (room + ROW) / 2;
  });
  return { tops, height };
}

/** Those that a fault names, then those that changed, in the order that they first did. */
function inOrder({ traces, faults }, focus) {
  const namedBy = (some) => new Set(some.flatMap(({ findings }) => findings.map(({ signal }) => signal)));
  const [foremost, named] = [namedBy(focus ? [focus] : []), namedBy(faults)];
  const rankOf = ({ name, changes, written, handshake }) => {
    if (named.has(name)) return foremost.has(name) ? 0 : 1;
    if (handshake) return 4; // the robot's lane tells their story
    const [, value, forced] = changes[0];
    return changes.length > 1 || written.length > 1 || forced || value === null ? 2 : 3;
  };
  const firstChange = ({ changes, written }) => (written[1] ?? changes[1])?.[0] ?? 0;
  return traces
    .map((trace) => ({ trace, rank: rankOf(trace) }))
    .sort((a, b) => a.rank - b.rank || (a.rank === 2 ? firstChange(a.trace) - firstChange(b.trace) : 0));
}

function createRow({ trace, rank }) {
  const value = html("output", { "aria-live": "off" });
  const source = html("small", "", `${trace.output ? "out" : "in"} · ${trace.source}`);
  const label = html(
    "div",
    { class: rank < 2 ? "signal named" : "signal", "data-signal": trace.name },
    html("p", "", html("span", "", trace.label), source),
    value,
  );
  return { trace, label, value, range: rangeOf(trace), named: rank < 2, telling: rank <= 2 };
}

function showValue({ trace, value: output }, us) {
  const { value: read, forced } = sampleAt(trace, us);
  const value = trace.written.length ? sampleAt({ changes: trace.written }, us).value : read;
  // Not to the last digit, since a device may keep a number less exactly than it was written.
  const differs = spell(value) !== spell(read);
  setText(output, spell(value));
  const title = typeof value === "string" && spell(value); // in full, where the label cuts it short
  setAttributes(output, { title, "data-text": Boolean(title), "data-on": value === true, "data-unknown": value === null, "data-forced": forced, "data-differs": differs });
}

function createPlot(playhead) {
  const [drawing, cursor] = [svg("g"), upright(0, { class: "cursor" })];
  const element = svg("svg", "plot", drawing, cursor);
  function scrub(event) {
    const { left, width } = element.getBoundingClientRect();
    playhead.scrub(playhead.from + clamp((event.clientX - left) / width, 0, 1) * playhead.span);
  }
  // A finger that lands may be about to scroll, so it moves the cursor only once it slides or lifts.
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") scrub(event);
  };
  element.onpointermove = element.onpointerup = (event) => element.hasPointerCapture(event.pointerId) && scrub(event);
  element.onwheel = (event) => {
    if (!event.ctrlKey) return; // which a pinch on a touchpad sets too
    event.preventDefault();
    playhead.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100));
  };
  return { element, drawing, cursor };
}
