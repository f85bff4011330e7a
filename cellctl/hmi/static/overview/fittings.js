// What nests and machines are both drawn with.

import { html, svg } from "../dom.js";
import { LEVEL } from "./plan.js";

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
