"""Sets the simulated cell up as a replayed engine last saw the real one."""

from cellctl.engine import Engine
from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Indexer, jaws_of
from cellctl.model.signals import Value
from cellctl.model.status import CellStatus, PlaceStatus
from cellctl.proving.attendant import leave_as_kept
from cellctl.sim import World


def set_up_as_last_seen(world: World, cellmap: CellMap, engine: Engine, status: CellStatus) -> None:
    """What was under way begins again: a move, a stroke, a turn or the answer to an output."""
    raw = {name: value for name, value in engine.raw_values().items() if value is not None}
    for place in status.places:
        if place.count is not None:
            world.restack(place.name, place.count)
    leave_as_kept(world, cellmap, engine.kept())
    stages = {t: status.units[f"indexer:{t.name}"]["stage"] for t in cellmap.indexers.values()}
    turning = [t for t, stage in stages.items() if _is_turning(cellmap, t, stage, raw)]
    again = {*_unanswered(cellmap, raw), *(table.index for table in turning)}
    earlier = {name: cellmap.signals[name].to_raw(False) for name in again}
    earlier |= {t.in_position: cellmap.signals[t.in_position].to_raw(True) for t in turning}
    world.adopt(raw | earlier, _jaws(cellmap, status.places, raw))
    owners = {place.name for place in status.places if place.part}
    for table, stage in stages.items():
        # No prox sees a part between two positions. The ledger moves it once the table is steady.
        full = {table.onward.get(name) for name in owners} if stage == "arriving" else owners
        for nest in table.nests:
            if nest.name in full and (table in turning or not nest.present):
                world.put_part(nest.name)
    for name in sorted(again):
        world.set(name, True)
        world.receive(name, raw[name])


def _is_on(cellmap: CellMap, name: str, raw: dict[str, Value]) -> bool | None:
    signal = cellmap.signals[name]
    return bool(signal.to_logical(raw[name])) if name in raw and signal.is_bit else None


def _is_turning(cellmap: CellMap, table: Indexer, stage: str, raw: dict[str, Value]) -> bool:
    is_pulsed = _is_on(cellmap, table.index, raw)
    return is_pulsed is not None and (stage == "turning" or (stage == "asked" and is_pulsed))


def _unanswered(cellmap: CellMap, raw: dict[str, Value]) -> list[str]:
    """Return the outputs that are on, while an input of `sim.follow` has yet to answer."""
    return [
        follower.output
        for name, follower in cellmap.sim.follow.items()
        if _is_on(cellmap, follower.output, raw) and _is_on(cellmap, name, raw) == follower.invert
    ]


def _jaws(cellmap: CellMap, places: list[PlaceStatus], raw: dict[str, Value]) -> dict[str, str]:
    """Say what each place's jaws are doing. Those that are under way start their stroke again."""

    def is_letting_go(place: PlaceStatus) -> bool:
        jaws = jaws_of(cellmap.places[place.name])
        return jaws is not None and not _is_on(cellmap, jaws.close, raw)

    states = {}
    # Those that let go come last, or they would drop a part that the others have taken.
    for place in sorted((place for place in places if place.jaws), key=is_letting_go):
        cup = cellmap.grippers.get(place.name)
        if place.jaws == "unknown":
            states[place.name] = "holding" if place.part else "open"
        elif place.jaws == "empty" and cup and not (cup.opened or cup.position or cup.closed):
            states[place.name] = "open"  # no sensor tells that from the start of a grip
        elif place.jaws:
            states[place.name] = place.jaws
    return states
