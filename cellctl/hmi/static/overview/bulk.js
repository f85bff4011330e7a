// A pile or a stack, where a nest would have its pocket.

import { svg } from "../dom.js";
import { LEVEL } from "./plan.js";

const BASE = LEVEL.floor - 5;
// Of each part of the symbol for a pile: x, its height above the base, and its tilt.
const HEAP = [[-21, 5, 0], [19, 5, 0], [-1, 10, 24], [-20, 16, -14], [18, 18, 12], [-2, 25, -8]];
const MOST_COURSES = 6;
const COURSE = 9;

export function drawPile() {
  const part = ([x, up, tilt]) =>
    svg("rect", { class: "ov-piece", x: -13, y: -4.5, width: 26, height: 9, transform: `translate(${x} ${BASE - up}) rotate(${tilt})` });
  const tray = svg("path", { class: "ov-steel", d: `M-42 ${BASE - 14}h4v14h76v-14h4v19h-84z` });
  return { element: svg("g", null, HEAP.map(part), tray), show: () => ({ text: "Not counted" }) };
}

/** A gauge of how full it is: the Stacking screen has the real pattern. */
export function drawStack({ pattern }) {
  const courses = Array.from({ length: Math.min(pattern?.layers ?? MOST_COURSES, MOST_COURSES) }, (_, level) => {
    const [y, widths] = [BASE - (level + 1) * COURSE, level % 2 ? [16, 16, 16] : [48]];
    return svg("g", null, widths.map((width, at) => svg("rect", { class: "ov-piece", x: at * width - 24, y, width, height: COURSE })));
  });
  const pallet = svg("rect", { class: "ov-steel", x: -36, y: BASE, width: 72, height: 5 });

  function show(place) {
    const count = place?.count ?? 0;
    const filled = (count / (pattern?.size ?? courses.length)) * courses.length;
    courses.forEach((course, level) => course.classList.toggle("ov-vacant", level >= filled));
    return { text: pattern ? `${count} of ${pattern.size}` : `${count} stacked` };
  }

  return { element: svg("g", null, [...courses].reverse(), pallet), show };
}
