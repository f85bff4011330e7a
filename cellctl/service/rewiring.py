"""Finds the places and tables to which an edit of the map has given other sensors."""

from pathlib import Path

from cellctl.config import parse_map
from cellctl.journal import Journal
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError


def rewired_places(journal: Journal, cellmap: CellMap) -> frozenset[str]:
    """If two nests have swapped names, each one's part is on record in the other."""
    with journal.tallies(every_cell=False) as tallies:
        stored = tallies[0].latest_map()
    if stored is None or stored[0] == cellmap.text:
        return frozenset()
    try:
        old = parse_map(stored[0], Path(stored[1]))
    except InputError:  # this release refuses it, so nothing can be compared
        return frozenset(_inputs(cellmap))
    before = _inputs(old)
    return frozenset(
        name for name, now in _inputs(cellmap).items() if not before.get(name, now) <= now
    )


def _inputs(cellmap: CellMap) -> dict[str, set[tuple[str, str]]]:
    """Return the addresses that vouch for each place and table. A table's do for its nests too."""
    sensors = {name: set(place.sensors) for name, place in cellmap.places.items()}
    for name, nest in cellmap.nests.items():
        if nest.swap:
            sensors[name].add(nest.swap.present)
    for table in cellmap.indexers.values():
        for name in (table.name, *(nest.name for nest in table.nests)):
            sensors.setdefault(name, set()).add(table.in_position)
    return {
        name: {(cellmap.signals[each].device, cellmap.signals[each].address) for each in inputs}
        for name, inputs in sensors.items()
    }
