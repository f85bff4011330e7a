"""Builds the simulated cell that a map describes, with the user's hook applied."""

import traceback
from collections.abc import Iterable
from dataclasses import replace
from operator import gt
from pathlib import Path

from cellctl.config import load_hook
from cellctl.engine.equipment.stack import count_key
from cellctl.model.cellmap import CellMap
from cellctl.model.commands import LoadTray, PartHere, TableTurned, TrayUnchanged
from cellctl.model.errors import InputError
from cellctl.model.status import Answer, CellStatus, PlaceStatus, StepKind
from cellctl.model.steps.events import Restored
from cellctl.proving.attendant import leave_as_kept
from cellctl.sim import World

_PACKAGE = Path(__file__).parent.parent


def build_world(
    cellmap: CellMap,
    *,
    seed: int = 0,
    speed: float = 1,
    parts: Iterable[str] | None = None,
    planned_failures: bool = True,
) -> World:
    world = World(cellmap, seed=seed, speed=speed, parts=parts, planned_failures=planned_failures)
    if hook := load_hook(cellmap):
        try:
            hook.function(world)
        except Exception as error:
            raise hook_failed(error) from error
    return world


def hook_failed(error: Exception) -> InputError:
    """Describe an exception from the user's hook, at the last line that is theirs."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]
    frame = (theirs or frames)[-1]
    text = traceback.format_exception_only(error)[0].strip()
    return InputError(f"{frame.filename}:{frame.lineno}: the simulated cell failed: {text}")


def with_sim_actions(status: CellStatus, world: World) -> CellStatus:
    """Add what hands could do. A jog counts as a repair when nothing else would let it start."""
    must_jog = status.next_step is not None and status.next_step.kind is StepKind.JOG
    actions = [
        replace(a, repair=True) if must_jog and a.id == "jog" else a for a in world.actions()
    ]
    counts = world.counts
    places = [
        replace(p, true_count=counts[p.name]) if p.name in counts else p for p in status.places
    ]
    places = [
        replace(p, untrue=[a.label for a in p.answers if not _is_so(a, p, status, world)])
        if p.answers
        else p
        for p in places
    ]
    status = replace(
        status, sim_damage=world.damage[-10:], sim_unsafe_repair=world.has_unsafe_repair
    )
    return replace(status, mode="simulated", sim_actions=actions, places=places)


def _is_so(answer: Answer, place: PlaceStatus, status: CellStatus, world: World) -> bool:
    """Judge an answer that no sensor can contradict, as somebody who looked would."""
    mechanics, name = world.mechanics, place.name
    if answer.command == TableTurned.name:
        return bool(answer.args["turned"]) == _has_turned(answer.args["place"], status, world)
    if answer.command in (LoadTray.name, TrayUnchanged.name):
        tray, shown = mechanics.trays[name], status.units[f"nest:{name}"]["pockets"]
        is_new = set(tray.pockets) == {"raw" if tray.spec.parts_arrive else "empty"}
        return is_new if answer.command == LoadTray.name else shown == tray.pockets or not is_new
    nest = mechanics.nests.get(name)
    if answer.command != PartHere.name or nest is None or nest.spec.present:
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


def leave_as_left(world: World, cellmap: CellMap, restored: Restored) -> None:
    """Make the stacks, the trays and the assemblies as a journal's last run left them."""
    leave_as_kept(world, cellmap, restored.kept)
    for nest in world.mechanics.nests.values():
        base = next((part for part in restored.parts if part.owner == nest.spec.joins), None)
        if nest.under and nest.under.part and base and nest.spec.operation in base.operations:
            nest.joined_to.add(nest.under.part)
    world.mechanics.show()
    for name in world.counts:
        world.restack(name, int(restored.memory.get(count_key(cellmap.nests[name]), 0)))


def parts_left(restored: Restored) -> list[str] | None:
    """Return where a journal's last run left its parts, so that a simulation carries on."""
    return [part.owner for part in restored.parts if part.owner] if restored.last_part else None
