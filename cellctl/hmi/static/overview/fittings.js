// What nests and machines are both drawn with.

import { html, setAttributes, svg } from "../dom.js";
import { capitalise } from "../words.js";
import { LETTER, LEVEL, SEAT } from "./plan.js";

// SVG's own text cannot wrap, and labels are as long as people make them.
export const words = (box, content) => svg("foreignObject", box, content);

/** The lines of text under a bay. */
export function drawPlate({ bayWidth }, ...lines) {
  const box = { x: 3 - bayWidth / 2, y: LEVEL.floor + 16, width: bayWidth - 6, height: LEVEL.row - LEVEL.floor - 20 };
  return words(box, html("div", "ov-plate", lines));
}

/** Two leaves at the height of the roof, each `width` wide, that meet at the origin. */
export function drawDoor(className, width) {
  const leaf = (side) =>
    svg(
      "g",
      { transform: `translate(${side * width} ${LEVEL.roof - 3}) scale(${-side} 1)` },
      svg("rect", { class: "ov-gap", width: width + 0.5, height: 6 }),
      svg("rect", { class: "ov-leaf", width: width - 0.5, height: 6 }),
    );
  return svg("g", className, [-1, 1].map(leaf));
}

/** A bay's shapes over its plate. The `note` is a third line, if the label leaves room. */
export function drawBay({ x, row, label }, plan, shapes, contents, note = null) {
  const perLine = Math.floor((plan.bayWidth - 12) / LETTER);
  const lines = [html("p", "ov-label", shorten(capitalise(label), perLine)), contents, note];
  return svg("g", { class: "ov-bay", transform: `translate(${x} ${row * LEVEL.row})` }, svg("title", null, label), shapes, drawPlate(plan, ...lines));
}

/** Cut a label to two lines from its middle, since nests often differ only in their last word. */
function shorten(label, perLine) {
  if (label.length <= 2 * perLine) return label;
  return `${label.slice(0, perLine - 1).trim()}… ${label.slice(2 - perLine).trim()}`;
}

/** It stands for a nest's `access`. In a machine it is below the machine's own door. */
export function drawAccess({ machine }, { bayWidth }, reach = 44) {
  const door = drawDoor("ov-door", Math.min(reach, bayWidth / 2 - 5));
  if (machine) setAttributes(door, { transform: "translate(0 9)" });
  return door;
}

/** `reach` is half of its length. */
export function drawConveyor(reach = 40) {
  return svg(
    "g",
    null,
    svg("rect", { class: "ov-steel", x: -reach, y: SEAT + 0.5, width: 2 * reach, height: 14, rx: 7 }),
    [7 - reach, reach - 7].map((cx) => svg("circle", { class: "ov-roller", cx, cy: SEAT + 7.5, r: 3.5 })),
    svg("path", { class: "ov-arrow", d: [-12, -2, 8].map((x) => `M${x} ${SEAT + 4}l4 3.5l-4 3.5`).join("") }),
  );
}

export function drawClamp() {
  const jaw = (side) => svg("g", { transform: `scale(${side} 1)` }, svg("path", { class: "ov-jaw", d: `M21 ${SEAT}v-12h5v4h5v8z` }));
  return svg("g", "ov-clamp", [-1, 1].map(jaw));
}
