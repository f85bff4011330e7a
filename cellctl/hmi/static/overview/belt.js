// A belt, which takes each part away as the jaws let go of it.

import { drawConveyor } from "./fittings.js";

export function drawBelt(_, { bayWidth }) {
  return { element: drawConveyor(bayWidth / 2 - 6), show: () => ({ text: "Parts out" }) };
}
