// The hand of a tool with several cups. They are as far apart as the nests that it works together.

import { setAttributes, svg } from "../dom.js";
import { drawPart } from "./part.js";
import { WRIST, lanesOf } from "./plan.js";

export function drawCups({ name, cups }, plan) {
  const { xs, pitch, scale } = lanesOf(plan, cups.length);
  const width = cups.length * pitch;
  const top = 16 - 32 * scale; // of a part, whose underside is where a full-size one's would be
  const lanes = cups.map((cup, at) => {
    const part = drawPart();
    const shape = svg("path", { class: "ov-cup", d: `M-2 ${8 - WRIST}h4V${top - 7}l${9 * scale} 6h${-4 - 18 * scale}l${9 * scale} -6z` });
    const held = svg("g", { transform: `translate(0 ${16 - 16 * scale}) scale(${scale})` }, part.element);
    return { cup, part, element: svg("g", { "data-place": cup, transform: `translate(${xs[at]} 0)` }, shape, held) };
  });
  const bar = svg("rect", { class: "ov-slide", x: -width / 2, y: -WRIST, width, height: 9, rx: 2.5 });

  function show(places) {
    for (const { cup, part, element } of lanes) {
      part.show(places.get(cup));
      setAttributes(element, { "data-jaws": places.get(cup)?.jaws ?? "unknown" });
    }
  }

  return { element: svg("g", { class: "ov-hand", "data-tool": name }, lanes.map((lane) => lane.element), bar), width, show };
}
