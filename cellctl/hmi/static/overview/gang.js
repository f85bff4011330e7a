// Nests that are worked together: one bay, with their parts side by side and a little smaller.

import { html, setAttributes, setText, svg } from "../dom.js";
import { drawAccess, drawBay, drawClamp, drawConveyor } from "./fittings.js";
import { describeSeveral, drawPart, inDoubt } from "./part.js";
import { LEVEL, SEAT, lanesOf } from "./plan.js";

export function drawGang(bay, plan) {
  const { xs, pitch, scale } = lanesOf(plan, bay.nests.length);
  const reach = (xs.length * pitch) / 2 + 2;
  const lanes = bay.nests.map((nest, at) => drawLane(nest, xs[at], scale));
  const contents = html("p", "ov-contents");
  const door = drawAccess(bay, plan, reach);
  const dividers = Array.from({ length: xs.length + 1 }, (_, at) => `M${(at - xs.length / 2) * pitch - 1} ${SEAT}v-6h2v6z`);
  const fixture = svg("path", { class: "ov-steel", d: `M${-reach} ${SEAT}h${2 * reach}v${bay.table ? 6 : 16}h${-2 * reach}z${dividers.join("")}` });
  const isFed = !bay.table && (bay.nest.parts_arrive || bay.nest.parts_leave);
  const element = drawBay(bay, plan, [door, isFed ? drawConveyor(reach) : fixture, ...lanes.map((lane) => lane.element)], contents);
  setAttributes(element, { "data-station": bay.station.name });

  function show(_, places) {
    const own = bay.nests.map(({ name }) => places.get(name));
    lanes.forEach((lane, at) => lane.show(own[at]));
    setText(contents, describeSeveral(own));
    element.classList.toggle("doubtful", own.some(inDoubt));
    const access = own.map((place) => place?.access ?? "none");
    setAttributes(door, { "data-access": String(access.includes(false) ? false : access[0]) });
  }

  return { element, show };
}

function drawLane(nest, x, scale) {
  const [part, clamp] = [drawPart(), nest.clamp ? drawClamp() : null];
  // It shrinks towards its seat.
  const transform = `translate(${x} ${SEAT}) scale(${scale}) translate(0 ${-SEAT})`;
  const raised = svg("g", { transform: `translate(0 ${LEVEL.pick})` }, part.element);

  function show(place) {
    part.show(place);
    if (clamp) setAttributes(clamp, { "data-jaws": place?.jaws ?? "unknown" });
  }

  return { element: svg("g", { "data-place": nest.name, transform }, clamp, raised), show };
}
