// Where everything goes. Bays wrap into rows as words do into lines, and those of a machine or a
// table stay in one row if they fit.

import { groupsOf, labelOf } from "./bays.js";

/** Heights within a row, in the drawing's units. `travel`, `approach` and `pick` are a part's. */
export const LEVEL = { rail: 14, travel: 64, approach: 84, roof: 112, pick: 146, floor: 178, row: 250 };
export const SEAT = LEVEL.pick + 16;
export const WRIST = 30; // above the centre of the part

const [NARROWEST_BAY, WIDEST_BAY] = [92, 190];
/** The width of a letter of a label, in the widest font that a panel is likely to have. */
export const LETTER = 9;
const [NARROWEST_LANE, WIDEST_LANE] = [28, 46]; // for each of several parts in one bay
const TRAY_BAY = 100;
const MARGIN = 6;
// Below the first, labels cannot be read at arm's length, and the drawing scrolls instead.
const [SMALLEST, LARGEST] = [0.68, 1.7];
const SMALLEST_WHOLE = 0.6; // a little less is worth it, if the whole cell is then in one row

/** Lay out `layout` in a room of {width, height} pixels, whose height may be null for any. */
export function planFloor(layout, room) {
  const groups = groupsOf(layout);
  const bays = groups.flat();
  for (const bay of bays) bay.label = bay.nest ? labelOf(bay, layout.stations) : "";
  const { columns, scale } = bestFit(groups, widthFor(bays), room);
  const width = room.width / scale;
  const bayWidth = Math.min(WIDEST_BAY, (width - 2 * MARGIN) / columns);
  const left = (width - columns * bayWidth) / 2;
  const rows = wrap(groups, columns);
  rows.forEach((line, row) => line.forEach((bay, column) => Object.assign(bay, { row, x: left + (column + 0.5) * bayWidth })));
  return { bays, bayWidth, rows: rows.length, left, width, height: rows.length * LEVEL.row, scale };
}

function wrap(groups, columns) {
  const rows = [[]];
  for (const whole of groups.flatMap((group) => (group.length <= columns ? [group] : group.map((bay) => [bay])))) {
    if (rows[rows.length - 1].length + whole.length > columns) rows.push([]);
    rows[rows.length - 1].push(...whole);
  }
  return rows;
}

function widthFor(bays) {
  const needs = ({ label, nest, nests = [] }) =>
    Math.max((label.length / 2 + (nests.length > 1 ? 2 : 3)) * LETTER, nests.length * NARROWEST_LANE + 12, nest?.holds === "tray" ? TRAY_BAY : 0);
  return Math.min(WIDEST_BAY, Math.max(NARROWEST_BAY, ...bays.map(needs)));
}

/** Where `count` parts go side by side, from the middle of a bay or a tool, and how much they shrink. */
export function lanesOf({ bayWidth }, count) {
  const pitch = Math.min(WIDEST_LANE, (bayWidth - 12) / count);
  return { xs: Array.from({ length: count }, (_, at) => (at - (count - 1) / 2) * pitch), pitch, scale: pitch / WIDEST_LANE };
}

/** The same of one nest in a bay: {x, scale}. */
export function laneOf(plan, { nests }, name) {
  const { xs, scale } = lanesOf(plan, nests.length);
  return { x: xs[nests.findIndex((nest) => nest.name === name)], scale };
}

/** The robot stops short of a tray, whose pockets it would hide. */
export const pickLevelOf = ({ holds }) => (holds === "tray" ? LEVEL.roof - 18 : LEVEL.pick);

/** The number of columns that draws the largest, or else the one that scrolls the least. */
function bestFit(groups, bayWidth, { width, height }) {
  const [count, widest] = [groups.flat().length, Math.max(...groups.map((group) => group.length))];
  const fits = (columns) => width / (columns * bayWidth + 2 * MARGIN) >= SMALLEST;
  let best = null;
  for (let rows = 1; rows <= count; rows++) {
    let columns = Math.ceil(count / rows);
    // Keeping machines whole leaves gaps, which more columns make up for if there is room.
    while ((columns < widest || wrap(groups, columns).length > rows) && fits(columns + 1)) columns++;
    const across = width / (columns * bayWidth + 2 * MARGIN);
    const down = height === null ? 1 : height / (wrap(groups, columns).length * LEVEL.row);
    if (across < SMALLEST && columns > 1) continue;
    // Bays get room for their labels before the whole is magnified.
    const roomy = Math.min(across, Math.max(1, across / 1.4));
    const scale = Math.max(SMALLEST, Math.min(roomy, down, LARGEST));
    // Another row must gain more than a little: one row reads as the line that it is.
    if (best === null || (height !== null && scale > best.scale * 1.4)) best = { columns, scale, across, down };
  }
  if (best.columns >= count) return best;
  const [scrolls, inOneRow] = [best.down < SMALLEST * 0.8, width / (count * bayWidth + 2 * MARGIN)];
  if ((scrolls || height === null) && inOneRow >= SMALLEST_WHOLE) return { columns: count, scale: inOneRow };
  if (!scrolls) return best;
  // What has to scroll in any case may as well be easy to read, a whole row at a time.
  return { ...best, scale: Math.min(best.across, 1, Math.max(SMALLEST, height / LEVEL.row)) };
}

/** Where a pose is drawn: {row, x, level}. `nest` settles one that several nests share. */
export function spotOf(plan, pose, nest) {
  const has = (bay) => [...(bay.nests ?? []), ...(bay.joinings ?? [])].some(({ name }) => name === nest);
  const bays = [...plan.bays.filter(has), ...plan.bays];
  for (const bay of bays) {
    const spot = spotIn(plan, bay, pose);
    if (spot) return { row: bay.row, ...spot };
  }
  const uses = [
    [(bay) => bay.reject?.over === pose, LEVEL.approach + 14],
    [(bay) => bay.machine?.inside.includes(pose), LEVEL.approach],
    [(bay) => bay.machine && bay.machine.outside === pose, LEVEL.travel],
    [(bay) => bay.nest?.via.includes(pose) || (pose && bay.nest?.look === pose), LEVEL.travel],
  ];
  for (const [usedBy, level] of uses) {
    const bay = bays.find(usedBy);
    if (bay) return { row: bay.row, x: bay.x, level };
  }
  // Home and its like: high up, and between two bays so as not to seem to be at either.
  const columns = plan.bays.filter((bay) => bay.row === 0).length;
  return { row: 0, x: plan.left + Math.max(0.5, Math.floor(columns / 2)) * plan.bayWidth, level: LEVEL.travel };
}

/** Where a pose of one of a bay's nests or joinings is: {x, level}, or null. */
function spotIn(plan, bay, pose) {
  const posesOf = ({ approach, pick, retreat, regrip }) => [approach, pick, retreat, ...regrip];
  const nest = pose && [...(bay.nests ?? []), ...(bay.joinings ?? [])].find((each) => posesOf(each).includes(pose));
  if (!nest) return null;
  const { x, scale } = laneOf(plan, bay, nest.joins ?? nest.name);
  const down = pickLevelOf(nest) - (nest.joins ? 32 * scale : 0);
  const isDown = pose === nest.pick || pose === nest.regrip[1];
  return { x: bay.x + (nest.gang.length > 0 ? 0 : x), level: isDown ? down : Math.min(LEVEL.approach, down - 20) };
}
