// Where everything goes. Each nest has a bay, and bays wrap into rows as words do into lines.
// A machine has its nests' bays and one more, and stays in one row if it fits.

/** Heights within a row, in the drawing's units. `travel`, `approach` and `pick` are a part's. */
export const LEVEL = { rail: 14, travel: 64, approach: 84, roof: 112, pick: 146, floor: 178, row: 250 };

const [NARROWEST_BAY, WIDEST_BAY] = [92, 190];
/** The width of a letter of a label, in the widest font that a panel is likely to have. */
export const LETTER = 9;
const MARGIN = 6;
// Below the first, labels cannot be read at arm's length, and the drawing scrolls instead.
const [SMALLEST, LARGEST] = [0.68, 1.7];
const SMALLEST_WHOLE = 0.6; // a little less is worth it, if the whole cell is then in one row

/** Lay out `layout` in a room of {width, height} pixels, whose height may be null for any. */
export function planFloor(layout, room) {
  const groups = groupsOf(layout);
  const bays = groups.flat();
  const { columns, scale } = bestFit(groups, widthForLabels(bays), room);
  const width = room.width / scale;
  const bayWidth = Math.min(WIDEST_BAY, (width - 2 * MARGIN) / columns);
  const left = (width - columns * bayWidth) / 2;
  const rows = wrap(groups, columns);
  rows.forEach((line, row) => line.forEach((bay, column) => Object.assign(bay, { row, x: left + (column + 0.5) * bayWidth })));
  return { bays, bayWidth, rows: rows.length, left, width, height: rows.length * LEVEL.row, scale };
}

/** The bays in the map's order, each alone, but a machine's together where the first of them is. */
function groupsOf({ stations, machines, reject }) {
  const machineOf = ({ name }) => machines.find(({ nests }) => nests.includes(name));
  const bays = stations.flatMap((station) => station.nests.map((nest) => ({ station, nest, machine: machineOf(nest) })));
  const groups = bays.flatMap((bay) => {
    if (!bay.machine) return [[bay]];
    const inside = bays.filter(({ machine }) => machine === bay.machine);
    return bay === inside[0] ? [[...inside, { machine: bay.machine }]] : [];
  });
  return reject ? [...groups, [{ reject }]] : groups;
}

function wrap(groups, columns) {
  const rows = [[]];
  for (const whole of groups.flatMap((group) => (group.length <= columns ? [group] : group.map((bay) => [bay])))) {
    if (rows[rows.length - 1].length + whole.length > columns) rows.push([]);
    rows[rows.length - 1].push(...whole);
  }
  return rows;
}

/** The bays of one machine, or else of one station, in one row. */
export function runsOf(bays) {
  const ownerOf = (bay) => bay.machine ?? bay.station;
  const runs = [];
  for (const bay of bays) {
    const run = runs[runs.length - 1];
    if (run && ownerOf(bay) === ownerOf(run[0]) && bay.row === run[0].row) run.push(bay);
    else runs.push([bay]);
  }
  return runs;
}

function widthForLabels(bays) {
  const longest = Math.max(...bays.map(({ nest }) => nest?.label.length ?? 0));
  return Math.min(WIDEST_BAY, Math.max(NARROWEST_BAY, (longest / 2 + 3) * LETTER));
}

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
  const bays = [...plan.bays.filter((bay) => nest && bay.nest?.name === nest), ...plan.bays];
  const uses = [
    [(bay) => bay.nest?.pick === pose, LEVEL.pick],
    [(bay) => bay.nest?.approach === pose || bay.nest?.retreat === pose, LEVEL.approach],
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
