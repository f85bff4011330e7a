// A bay with one nest: what it is built as, and the part on it.

import { html, setAttributes, setText, svg } from "../dom.js";
import { drawBelt } from "./belt.js";
import { drawBin } from "./bin.js";
import { drawPile, drawStack } from "./bulk.js";
import { drawAccess, drawBay, drawClamp, drawConveyor } from "./fittings.js";
import { describeContents, drawPart, inDoubt, spellSerial } from "./part.js";
import { LETTER, SEAT, pickLevelOf } from "./plan.js";
import { drawRegrip } from "./regrip.js";
import { drawTray } from "./tray.js";

// Each gives {element, show(place, status)}. That may return {text, note, look} for the plate.
const KINDS = { one: drawSeat, pile: drawPile, stack: drawStack, tray: drawTray, belt: drawBelt, bin: drawBin };

export function drawNest(bay, plan) {
  const { nest } = bay;
  const part = drawPart();
  const [contents, note] = [html("p", "ov-contents"), html("p", "ov-note")];
  const door = drawAccess(bay, plan);
  const clamp = nest.clamp ? drawClamp() : null;
  const body = KINDS[nest.holds](nest, plan);
  const shapes = [door, body.element, clamp, svg("g", { transform: `translate(0 ${pickLevelOf(nest)})` }, part.element)];
  const element = drawBay(bay, plan, shapes, contents, note);
  setAttributes(element, { "data-place": nest.name });

  function show(status, places) {
    const place = places.get(nest.name);
    const said = body.show?.(place, status) ?? {};
    const brief = plan.bayWidth < 16 * LETTER;
    part.show(place);
    setText(contents, said.text && !inDoubt(place) ? said.text : describeContents(place, { brief }));
    setText(note, said.note ?? spellSerial(place?.part, Math.floor(plan.bayWidth / 7.5) - 1));
    element.classList.toggle("doubtful", inDoubt(place) || said.look === "doubt");
    element.classList.toggle("wanted", said.look === "wanted");
    setAttributes(door, { "data-access": String(place?.access ?? "none") });
    if (clamp) setAttributes(clamp, { "data-jaws": place?.jaws ?? "unknown" });
  }

  return { element, show };
}

function drawSeat(nest) {
  if (nest.regrip.length > 0) return drawRegrip();
  if (nest.parts_arrive || nest.parts_leave) return { element: drawConveyor() };
  const shape = nest.clamp ? `M-38 ${SEAT}h76v16h-76z` : `M-34 ${SEAT - 9}h8l4 9h44l4-9h8v25h-68z`;
  return { element: svg("path", { class: "ov-steel", d: shape }) };
}
