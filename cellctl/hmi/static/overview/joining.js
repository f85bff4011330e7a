// Where a component goes onto the part in another nest: a dashed outline, until it is there.

import { svg } from "../dom.js";
import { drawPart } from "./part.js";
import { LEVEL, SEAT, laneOf } from "./plan.js";

export function drawJoining(joining, bay, plan) {
  const { x, scale } = laneOf(plan, bay, joining.joins);
  const part = drawPart();
  const due = svg("rect", { class: "ov-due", x: -20, y: 9, width: 40, height: 6, rx: 2 });
  const transform = `translate(${bay.x + x} ${bay.row * LEVEL.row + SEAT}) scale(${scale}) translate(0 -48)`;

  function show(_, places) {
    const [place, base] = [places.get(joining.name), places.get(joining.joins)?.part];
    const isCovered = Boolean(base?.operations?.includes(joining.operation));
    // Its prox goes on seeing a component that has become part of the assembly.
    part.show(isCovered ? { ...place, sensed: null } : place);
    due.classList.toggle("ov-met", isCovered || Boolean(place?.part));
  }

  return { element: svg("g", { "data-place": joining.name, transform }, due, part.element), show };
}
