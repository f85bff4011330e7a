// A tray, seen from above although all else is seen from the side: pocket 1 is at the top left.

import { setAttributes, svg } from "../dom.js";
import { describeTray, drawPocket, pocketsOf, trayStatus } from "../pockets.js";
import { LEVEL } from "./plan.js";

const [RIM, LARGEST_POCKET] = [3, 22];

export function drawTray(nest, { bayWidth }) {
  const [frame, grid] = [svg("rect", { class: "ov-tray-frame", rx: 3 }), svg("g")];
  const padlock = svg("g", "ov-padlock", svg("path", { d: "M-3.5 0v-3a3.5 3.5 0 0 1 7 0v3" }), svg("rect", { x: -5.5, width: 11, height: 8, rx: 1 }));
  const element = svg("g", "ov-tray", frame, grid, padlock);
  let marks = [];
  let drawnFor = "";

  /** A changeover may bring another grid. */
  function layOut({ rows, columns }) {
    drawnFor = `${rows} ${columns}`;
    const pitch = Math.min(LARGEST_POCKET, (bayWidth - 8 - 2 * RIM) / columns, (LEVEL.floor - LEVEL.roof - 2 * RIM) / rows);
    const [width, height] = [columns * pitch + 2 * RIM, rows * pitch + 2 * RIM];
    const [x, y] = [-width / 2, LEVEL.floor - 1 - height];
    setAttributes(frame, { x, y, width, height });
    setAttributes(padlock, { transform: `translate(${-x - 7} ${y - 9})` });
    marks = Array.from({ length: rows * columns }, (_, at) => {
      const [mark, across, down] = [drawPocket(), (at % columns) + 0.5, Math.floor(at / columns) + 0.5];
      setAttributes(mark.element, { transform: `translate(${x + RIM + across * pitch} ${y + RIM + down * pitch}) scale(${pitch / 20})` });
      return mark;
    });
    grid.replaceChildren(...marks.map((mark) => mark.element));
  }

  function show(_, status) {
    const unit = trayStatus(status, nest);
    if (drawnFor !== `${unit.rows} ${unit.columns}`) layOut(unit);
    pocketsOf(unit, status).forEach((state, at) => marks[at].show(state));
    const said = describeTray(nest, unit);
    setAttributes(element, { "data-out": unit.present === false, "data-locked": unit.locked === true, "data-look": said.look });
    return said;
  }

  return { element, show };
}
