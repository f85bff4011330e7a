// The machine as boxes, in mm, with the top of its bed at z = 0. Only its proportions are made up:
// where the tool, the jaws and the part are comes from the simulator.

const STROKE = 400; // of the ram as drawn, whatever the map's lift is
const SEAT = 30; // the top of a nest
const PART = 110;
const RAIL = [690, 755];
const CARRIAGE_TOP = 825;
const WRIST = 74; // above the part
const RAM = 640;
const ENDS = [-210, 1210];
const TRAVEL = [0, 900];

export const CENTRE = [500, 0, 500];

function box(material, [x0, x1], [y0, y1], [z0, z1]) {
  const low = [Math.min(x0, x1), Math.min(y0, y1), z0];
  return { material, low, high: [Math.max(x0, x1), Math.max(y0, y1), z1] };
}

const around = (middle, size) => [middle - size / 2, middle + size / 2];
const pair = (make) => [-1, 1].flatMap(make);

export const BED = box("bed", [ENDS[0] - 110, ENDS[1] + 110], around(0, 600), [-45, 0]);

/** The corners of the space that the machine can ever take up. */
export const ENVELOPE = [
  ...[BED.low[0], BED.high[0]].flatMap((x) => pair((side) => [[x, side * BED.high[1], BED.low[2]]])),
  ...ENDS.map((x) => [x, 0, CARRIAGE_TOP]),
  ...TRAVEL.map((x) => [x, 0, STROKE + SEAT + PART + WRIST + RAM]),
];

const FRAME = [
  ...ENDS.flatMap((x) => [
    box("steel", around(x, 130), around(0, 330), [0, 22]),
    ...pair((side) => box("frame", around(x, 64), around(side * 72, 56), [22, RAIL[0]])),
    box("frame", around(x, 64), around(0, 88), RAIL),
  ]),
  ...pair((side) => box("frame", [ENDS[0] - 32, ENDS[1] + 32], around(side * 72, 56), RAIL)),
];

function nest(x) {
  const fence = (side) => box("nest", around(x, 90), [side * 57, side * 80], [SEAT, SEAT + 26]);
  return [box("nest", around(x, 230), around(0, 200), [0, SEAT]), ...pair(fence)];
}

const part = (x, z) => box("part", around(x, PART), around(0, PART), [z + SEAT, z + SEAT + PART]);

function carriage(x) {
  const skirt = (side) =>
    box("carriage", around(x, 190), [side * 100, side * 118], [RAIL[0] + 10, RAIL[1]]);
  return [
    box("carriage", around(x, 190), around(0, 236), [RAIL[1], CARRIAGE_TOP]),
    box("steel", [x + 42, x + 92], around(0, 80), [CARRIAGE_TOP, CARRIAGE_TOP + 70]), // its motor
    ...pair(skirt),
  ];
}

function tool(x, z, { closure, overtravel }) {
  const palm = z + SEAT + PART + 22;
  const wrist = z + SEAT + PART + WRIST;
  const gap = overtravel ? 12 : PART / 2 + 42 * (1 - closure);
  const jaw = (side) =>
    box("jaw", [x + side * gap, x + side * (gap + 22)], around(0, 76), [z + SEAT + 30, palm]);
  return [
    // In two pieces, since it passes through the carriage.
    box("ram", around(x, 60), around(0, 60), [wrist, RAIL[1]]),
    box("ram", around(x, 60), around(0, 60), [CARRIAGE_TOP, wrist + RAM]),
    box("carriage", around(x, 250), around(0, 86), [palm, wrist]),
    ...pair(jaw),
  ];
}

/** Everything that stands on the bed, at one of the simulator's snapshots. */
export function boxesOf({ source, destination, height_mm }, now) {
  const z = (STROKE * now.z_mm) / height_mm;
  return [
    ...FRAME,
    ...nest(source.x_mm),
    ...nest(destination.x_mm),
    ...carriage(now.x_mm),
    ...tool(now.x_mm, z, now),
    ...(now.in_source ? [part(source.x_mm, 0)] : []),
    ...(now.in_destination ? [part(destination.x_mm, 0)] : []),
    ...(now.in_jaws ? [part(now.x_mm, z)] : []),
  ];
}

/** The way that the middle of the part goes. */
export function pathOf({ source, destination }) {
  const [low, high] = [SEAT, SEAT + PART / 2 + STROKE];
  const corners = [
    [source.x_mm, low],
    [source.x_mm, high],
    [destination.x_mm, high],
    [destination.x_mm, low],
  ];
  return corners.map(([x, z]) => [x, 0, z]);
}

/** The tool's shadow on the bed, which tells the eye how far along it is. */
export function shadowOf({ x_mm }) {
  const [left, right] = around(x_mm, 250);
  return [[left, -60, 0], [right, -60, 0], [right, 60, 0], [left, 60, 0]];
}
