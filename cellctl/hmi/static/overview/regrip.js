// A regrip stand: open underneath, with an arrow that turns over beside it.

import { svg } from "../dom.js";
import { SEAT } from "./plan.js";

export function drawRegrip() {
  const leg = (side) => svg("path", { class: "ov-steel", transform: `scale(${side} 1)`, d: `M13 ${SEAT}h9v-9h5v25h-6v-11h-8z` });
  const turn = (side) =>
    svg("path", { class: "ov-arrow", transform: `translate(0 ${SEAT - 16}) scale(${side} ${side})`, d: "M31 -13q12 12 0 24m0-6v6h6" });
  return { element: svg("g", "ov-regrip", [-1, 1].map(leg), [-1, 1].map(turn)) };
}
