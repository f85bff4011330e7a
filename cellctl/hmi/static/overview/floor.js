// What stands still: stations, nests and the reject place.

import { html, setAttributes, setText, svg } from "../dom.js";
import { capitalise } from "../words.js";
import { describeBulk, drawPile, drawStack } from "./bulk.js";
import { drawDoor, drawPlate, words } from "./fittings.js";
import { describeContents, drawPart, inDoubt } from "./part.js";
import { LETTER, LEVEL, runsOf } from "./plan.js";

const SEAT = LEVEL.pick + 16;

/** `machines` are views, which go between the plinths and the nests. */
export function drawFloor(plan, machines) {
  const bays = plan.bays.filter((bay) => bay.nest || bay.reject);
  const views = [...machines, ...bays.map((bay) => (bay.nest ? drawNest(bay, plan) : drawReject(bay, plan)))];
  const element = svg("g", null, runsOf(plan.bays).map((run) => drawStation(run, plan)), views.map((view) => view.element));
  return { element, show: (status, places) => views.forEach((view) => view.show(status, places)) };
}

function drawStation(run, { bayWidth }) {
  const { station, machine, row, x } = run[0];
  const width = run.length * bayWidth - 6;
  const named = station && (station.nests.length > 1 || station.label !== station.nests[0].label);
  const housing = { class: "ov-housing", y: LEVEL.roof, width, height: LEVEL.floor - LEVEL.roof + 6, rx: 5 };
  return svg(
    "g",
    { transform: `translate(${x - bayWidth / 2 + 3} ${row * LEVEL.row})` },
    station?.machine && !machine ? svg("rect", housing) : null,
    svg("rect", { class: "ov-plinth", y: LEVEL.floor, width, height: LEVEL.row - LEVEL.floor - 4, rx: 4 }),
    svg("rect", { class: "ov-band", y: LEVEL.floor, width, height: 16 }),
    words({ y: LEVEL.floor, width, height: 16 }, html("p", "ov-station", machine?.label ?? (named ? station.label : roleOf(station)))),
  );
}

function roleOf(station) {
  if (station && station.nests[0].holds !== "one") return station.nests[0].holds;
  if (station?.machine) return "Machine";
  if (station?.nests[0].parts_arrive) return "Parts in";
  return !station || station.nests[0].parts_leave ? "Parts out" : "";
}

function drawNest(bay, plan) {
  const { nest } = bay;
  const part = drawPart();
  const contents = html("p", "ov-contents");
  // It stands for the nest's `access`. In a machine it is below the machine's own door.
  const door = drawDoor("ov-door", Math.min(44, plan.bayWidth / 2 - 5));
  if (bay.machine) setAttributes(door, { transform: "translate(0 9)" });
  const clamp = nest.clamp ? svg("g", "ov-clamp", [-1, 1].map(clampJaw)) : null;
  const bulk = { pile: drawPile, stack: drawStack }[nest.holds]?.(nest);
  const element = drawBay(bay, plan, nest.label, contents, [
    door,
    bulk?.element ?? (nest.parts_arrive || nest.parts_leave ? conveyor() : pocket(nest)),
    clamp,
    svg("g", { transform: `translate(0 ${LEVEL.pick})` }, part.element),
  ]);
  setAttributes(element, { "data-place": nest.name });

  function show(status, places) {
    const place = places.get(nest.name);
    part.show(place);
    bulk?.show(place);
    const brief = plan.bayWidth < 16 * LETTER;
    setText(contents, bulk && !inDoubt(place) ? describeBulk(nest, place) : describeContents(place, { brief }));
    element.classList.toggle("doubtful", inDoubt(place));
    setAttributes(door, { "data-access": String(place?.access ?? "none") });
    if (clamp) setAttributes(clamp, { "data-jaws": place?.jaws ?? "unknown" });
  }

  return { element, show };
}

function drawReject(bay, plan) {
  const contents = html("p", "ov-contents");
  const bin = svg("path", { class: "ov-steel", d: `M-36 ${LEVEL.pick - 12}h7l7 37h44l7-37h7l-8 44h-56z` });
  const cross = svg("path", { class: "ov-arrow", d: `M-7 ${LEVEL.pick}l14 14m0-14l-14 14` });
  return {
    element: drawBay(bay, plan, "Reject", contents, [bin, cross]),
    show: ({ rejected }) => setText(contents, rejected === undefined ? "" : `${rejected} rejected`),
  };
}

function drawBay({ x, row }, plan, label, contents, shapes) {
  return svg(
    "g",
    { class: "ov-bay", transform: `translate(${x} ${row * LEVEL.row})` },
    svg("title", null, label),
    shapes,
    drawPlate(plan, html("p", "ov-label", shorten(capitalise(label), plan.bayWidth)), contents),
  );
}

/** Cut a label to two lines from its middle, since nests often differ only in their last word. */
function shorten(label, bayWidth) {
  const perLine = Math.floor((bayWidth - 12) / LETTER);
  if (label.length <= 2 * perLine) return label;
  return `${label.slice(0, perLine - 1).trim()}… ${label.slice(2 - perLine).trim()}`;
}

function pocket({ clamp }) {
  const shape = clamp ? `M-38 ${SEAT}h76v16h-76z` : `M-34 ${SEAT - 9}h8l4 9h44l4-9h8v25h-68z`;
  return svg("path", { class: "ov-steel", d: shape });
}

function conveyor() {
  return svg(
    "g",
    null,
    svg("rect", { class: "ov-steel", x: -40, y: SEAT + 0.5, width: 80, height: 14, rx: 7 }),
    [-33, 33].map((cx) => svg("circle", { class: "ov-roller", cx, cy: SEAT + 7.5, r: 3.5 })),
    svg("path", { class: "ov-arrow", d: [-12, -2, 8].map((x) => `M${x} ${SEAT + 4}l4 3.5l-4 3.5`).join("") }),
  );
}

function clampJaw(side) {
  return svg("g", { transform: `scale(${side} 1)` }, svg("path", { class: "ov-jaw", d: `M21 ${SEAT}v-12h5v4h5v8z` }));
}
