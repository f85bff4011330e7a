// A bin, into which parts are dropped. The reject place is one too.

import { svg } from "../dom.js";
import { LEVEL } from "./plan.js";

export function drawBin() {
  const element = svg("path", { class: "ov-steel", d: `M-36 ${LEVEL.pick - 12}h7l7 37h44l7-37h7l-8 44h-56z` });
  return { element, show: () => ({ text: "Not counted" }) };
}
