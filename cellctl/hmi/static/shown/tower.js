// A pattern seen from the front, a little from above and from the right. Sizes are in millimetres.

import { svg } from "../dom.js";

const project = ([x, y, z]) => [x + 0.5 * y, -z - 0.3 * y];

export function createTower({ size, slots, part_mm: [length, width, height] }) {
  /** The least and the greatest corner of a slot. A pattern's parts lie along x or along y. */
  function cornersOf([x, y, z, angle]) {
    const [dx, dy] = angle === 0 ? [length / 2, width / 2] : [width / 2, length / 2];
    return [[x - dx, y - dy, z], [x + dx, y + dy, z + height]];
  }

  const all = slots.map(cornersOf);
  const whole = [Math.min, Math.max].map((extreme, end) => [0, 1, 2].map((axis) => extreme(...all.map((slot) => slot[end][axis]))));
  const [[left, bottom], [right, top]] = whole.map(project);
  const margin = 0.02 * Math.max(right - left, bottom - top);
  const viewBox = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin].join(" ");
  const element = svg("svg", { class: "pattern", role: "img", "aria-label": "The pattern", viewBox });
  let drawn = null;

  function show(count) {
    if (count === drawn) return;
    drawn = count;
    const farthestFirst = all.slice(0, count).sort(([a], [b]) => a[2] - b[2] || b[1] - a[1] || a[0] - b[0]);
    const next = count < size ? [drawBlock(all[count], "next")] : [];
    element.replaceChildren(drawBlock(whole, "whole"), ...farthestFirst.map((slot) => drawBlock(slot, "block")), ...next);
  }

  return { element, show };
}

function drawBlock([[x0, y0, z0], [x1, y1, z1]], look) {
  const face = (name, ...corners) => svg("polygon", { class: name, points: corners.map(project).join(" ") });
  return svg(
    "g",
    look,
    face("front", [x0, y0, z0], [x1, y0, z0], [x1, y0, z1], [x0, y0, z1]),
    face("side", [x1, y0, z0], [x1, y1, z0], [x1, y1, z1], [x1, y0, z1]),
    face("top", [x0, y0, z1], [x1, y0, z1], [x1, y1, z1], [x0, y1, z1]),
  );
}
