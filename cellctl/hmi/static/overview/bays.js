// What shares a bay, and which bays stay together.
//
// A bay is {station, nest, nests, joinings, machine, table}. `nests` stand side by side in it, and
// `nest` is the first. A machine's signals and the reject place have bays without a nest.

/** The bays in the map's order, each alone, but a table's or a machine's together where the first of them is. */
export function groupsOf(layout) {
  const bays = layout.stations.flatMap((station) => baysOf(station, layout));
  const grouped = new Set();
  const groups = bays.map((bay) => {
    const own = bay.table ? positionsOf(bay.table, bays) : [bay];
    return own.flatMap((each) => {
      if (grouped.has(each)) return [];
      const inside = each.machine ? [...bays.filter(({ machine }) => machine === each.machine), { machine: each.machine }] : [each];
      inside.forEach((one) => grouped.add(one));
      return inside;
    });
  });
  return [...groups.filter((group) => group.length > 0), ...(layout.reject ? [[{ reject: layout.reject }]] : [])];
}

function baysOf(station, { stations, machines, indexers, has_robot }) {
  const everyNest = stations.flatMap(({ nests }) => nests);
  const own = station.nests.filter(({ joins }) => !joins); // a joining is drawn on the nest under it
  const toBay = (nests) => ({
    station,
    nest: nests[0],
    nests,
    joinings: everyNest.filter(({ joins }) => nests.some(({ name }) => name === joins)),
    machine: machines.find((machine) => machine.nests.includes(nests[0].name)),
    table: indexers.find(({ positions }) => positions.flat().includes(nests[0].name)),
  });
  const apart = own.map((nest) => toBay([nest]));
  // Nests that only a table brings parts to have no poses, and so are no gang, but move as one.
  const asOne = own.every(({ gang, pick }) => gang.length > 0 || (has_robot && !pick));
  const alike = apart.every(({ machine, table }) => machine === apart[0].machine && table === apart[0].table);
  return own.length > 1 && asOne && alike ? [toBay(own)] : apart;
}

const positionsOf = (table, bays) => table.positions.flat().flatMap((name) => bays.filter(({ nest }) => nest.name === name));

/** The bays of one machine, or else of one table or station, in one row. */
export function runsOf(bays) {
  const ownerOf = (bay) => bay.machine ?? bay.table ?? bay.station;
  const runs = [];
  for (const bay of bays) {
    const run = runs[runs.length - 1];
    if (run && ownerOf(bay) === ownerOf(run[0]) && bay.row === run[0].row) run.push(bay);
    else runs.push([bay]);
  }
  return runs;
}

/** What is written under a bay: "fit position + lid seat". */
export function labelOf({ station, nest, nests, joinings }, stations) {
  const nameOf = (joining) => (nests.length > 1 ? stations.find((each) => each.nests.includes(joining)) : joining).label;
  return [nests.length > 1 ? station.label : nest.label, ...new Set(joinings.map(nameOf))].join(" + ");
}
