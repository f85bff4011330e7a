"""Holds what the cell says of its parts against the simulator's truth."""

from collections.abc import Iterable, Iterator

from cellctl.engine.equipment.stack import count_key
from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Holds, Nest
from cellctl.model.kept import TrayLoad, indexer_key, tray_key
from cellctl.proving.trials.results import Harm
from cellctl.recording import Picture
from cellctl.sim import World

_CLAIMS = {"raw": "raw", "empty": "empty", "finished": "finished", "suspect": "finished"}


def errors(
    cellmap: CellMap, picture: Picture, world: World, places: Iterable[str]
) -> Iterator[tuple[Harm, str]]:
    """Yield each place at which the ledger is sure, and wrong."""
    unsure = _unsure(cellmap, picture)
    carried = {world.serial(name) for name in cellmap.grippers} - {None}
    for name in places:
        nest, label = cellmap.nests.get(name), cellmap.places[name].label
        if nest and nest.holds is not Holds.ONE:
            if wrong := name not in unsure and miscount(nest, picture, world):
                yield Harm.WRONG_LEDGER, wrong
            continue
        # A feeder or a conveyor changes its nest by right; a load has its part in two places.
        is_exempt = nest and (
            nest.parts_arrive or nest.parts_leave or world.serial(name) in carried
        )
        is_booked = picture.part_at(name) is not None or _is_covered(nest, picture)
        if is_exempt or name in unsure or is_booked == world.has_part(name):
            continue
        if is_booked and nest is None:
            yield Harm.AIR_CARRIED, f"the robot moved on with the {label} empty"
        elif is_booked:
            yield Harm.WRONG_LEDGER, f"the {label} is empty, though booked as full"
        else:
            yield Harm.WRONG_LEDGER, f"the {label} has a part that is unbooked"


def _unsure(cellmap: CellMap, picture: Picture) -> set[str | None]:
    doubted = (part for part in picture.parts.values() if part.uncertain or part.toward)
    unsure = {name for part in doubted for name in (part.owner, part.toward)}
    for name, table in cellmap.indexers.items():
        if picture.kept.get(indexer_key(name)):
            unsure |= {nest.name for nest in table.nests}
    return unsure | {name for name, n in cellmap.nests.items() if n.joins and n.joins in unsure}


def _is_covered(nest: Nest | None, picture: Picture) -> bool:
    under = picture.part_at(nest.joins) if nest and nest.joins else None
    return nest is not None and under is not None and nest.operation in under.operations


def miscount(nest: Nest, picture: Picture, world: World) -> str | None:
    """Say what is wrong with a stack's count, or with a tray's pockets."""
    if nest.holds is Holds.TRAY:
        return _wrong_pocket(nest, TrayLoad(**picture.kept[tray_key(nest.name)]), world)
    if (standing := world.counts.get(nest.name)) is None:
        return None
    booked = picture.memory.get(count_key(nest), 0) + (picture.part_at(nest.name) is not None)
    if booked == standing:
        return None
    return f"the {nest.label} has {standing} parts, though {booked} are booked"


def _wrong_pocket(nest: Nest, load: TrayLoad, world: World) -> str | None:
    """A pocket that a hand has changed is left out, since nothing could show that."""
    if load.question or load.spent or world.drawers[nest.name].is_out:  # it may be in mid-swap
        return None
    tray = world.mechanics.trays[nest.name]
    for index, (state, truth) in enumerate(zip(load.states, tray.pockets, strict=True)):
        if _CLAIMS.get(state, truth) != truth and index not in tray.meddled_with:
            return f"pocket {index + 1} of the {nest.label} is {truth}, but booked as {state}"
    return None
