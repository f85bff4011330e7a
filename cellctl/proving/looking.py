"""What somebody who looked at the simulated cell would say, where no sensor can tell."""

from operator import gt

from cellctl.model.commands import LoadTray, PartHere, TableTurned, TrayUnchanged
from cellctl.model.equipment import Holds
from cellctl.model.status import Answer, CellStatus, PlaceStatus
from cellctl.sim import World


def is_so(answer: Answer, place: PlaceStatus, status: CellStatus, world: World) -> bool:
    mechanics, name = world.mechanics, place.name
    if answer.command == TableTurned.name:
        return bool(answer.args["turned"]) == _has_turned(answer.args["place"], status, world)
    if answer.command in (LoadTray.name, TrayUnchanged.name):
        tray, shown = mechanics.trays[name], status.units[f"nest:{name}"]["pockets"]
        is_new = set(tray.pockets) == {"raw" if tray.spec.parts_arrive else "empty"}
        return is_new if answer.command == LoadTray.name else shown == tray.pockets or not is_new
    nest = mechanics.nests.get(name)
    if nest is None or nest.spec.present:
        return True
    if nest.spec.holds is Holds.ONE:  # a joining, or a position of a table
        return world.has_part(name) == (answer.command == PartHere.name)
    if answer.command != PartHere.name:
        return True
    if place.count is not None and place.true_count is not None:
        return place.true_count > place.count
    if name in mechanics.trays:
        return mechanics.trays[name].has_a_part_in_reach
    return nest.has_had_a_part or nest.contents is not None


def _has_turned(table: str, status: CellStatus, world: World) -> bool:
    """Somebody who looks can tell parts apart. The order in which they came stands for that."""
    booked = {place.name: place.part.id for place in status.places if place.part}
    onward = world.indexers[table].spec.onward

    def misfits(moves: dict[str, str]) -> int:
        pairs = sorted((booked[a], world.serial(b) or 0) for a, b in moves.items() if a in booked)
        serials = [serial for _, serial in pairs]
        return sum(not serial for serial in serials) + sum(map(gt, serials, serials[1:]))

    return misfits(onward) < misfits({name: name for name in onward})
