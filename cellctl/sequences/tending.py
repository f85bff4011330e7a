"""Fetching, tending and delivering. Each asks the ledger, and does what is left to do.

So the first part, the last part, a suspect part and the cycle after a stop need no code of their
own in a program.
"""

from collections.abc import Collection
from functools import reduce
from operator import or_

from cellctl import Cell, Gripper, Machine, Nest, Part, Station
from cellctl.checks import holding, is_open, part_absent, part_present
from cellctl.sequences.loading import load
from cellctl.sequences.unloading import unload_with_retry


async def fetch(cell: Cell, station: Station | Nest, gripper: Gripper) -> Part | None:
    """See that the gripper has a part, and return it.

    It waits for one only if the cell has nothing else to do, so that the last part is seen out.
    """
    await _tidy(cell, gripper)
    if cell.part_at(gripper) or not _has_room(cell, (), gripper):
        return cell.part_at(gripper)
    nests = _nests(station)
    in_machines = (nest for machine in cell.machines for nest in machine.nests)
    if not (any(map(cell.part_at, cell.grippers)) or any(map(cell.part_at, in_machines))):
        any_part = reduce(or_, map(part_present, nests))
        await cell.suspend_until(any_part, reason=f"The {station.label} is empty", cause="starved")
    for nest in nests:
        if (await cell.check(part_present(nest))).passed:
            return await unload_with_retry(cell, nest, gripper)
    return None


async def tend(
    cell: Cell, machine: Machine, *, give: Gripper | None = None, take: Gripper | None = None
) -> Part | None:
    """Take a part that the machine is done with, give it one that is due, and start it.

    With one gripper for both, it waits for the part that it gave. Return the part in `take`.
    """
    if not isinstance(machine, Machine):
        raise TypeError(f'tend takes cell.machine("..."), not a {type(machine).__name__}')
    if give is None and take is None:
        raise ValueError("tend needs a gripper to give, to take, or both")
    for gripper in filter(None, (take, give)):
        await _tidy(cell, gripper)
    if give and take and give != take:
        await _empty_the_wrong_hand(cell, machine, give, take)
    has_run_out = give is not None and not _has_a_part_for(cell, machine, give)

    await _swap(cell, machine, give, take)
    parts = list(map(cell.part_at, machine.nests))
    is_loaded = all(parts) or (has_run_out and any(parts))
    if is_loaded and not _spent_nests(cell, machine):
        await _start(cell, machine)
    if give == take:
        await _swap(cell, machine, None, take)
    return cell.part_at(take) if take else None


async def deliver(cell: Cell, station: Station | Nest, gripper: Gripper) -> Part | None:
    """Put the gripper's part down, if it has one, and return it.

    A part that the station does not take is kept if a machine is due to have it, and else rejected.
    """
    nests = _nests(station)
    takes_rejects = all("finished" not in nest.accepts for nest in nests)
    await _tidy(cell, gripper, keep_suspect=takes_rejects)
    if (part := cell.part_at(gripper)) is None:
        return None
    if fitting := [nest for nest in nests if nest.takes(part)]:
        any_room = reduce(or_, map(part_absent, fitting))
        await cell.suspend_until(any_room, reason=f"The {station.label} is full", cause="blocked")
        free = (nest for nest in fitting if not cell.part_at(nest))
        return await load(cell, next(free, fitting[0]), gripper)
    if not any(machine.takes(part) for machine in cell.machines):
        await _get_rid_of(cell, gripper)
    return None


async def leave_machines(cell: Cell) -> None:
    """Bring the robot out of a machine, where a stop may have left it."""
    for machine in cell.machines:
        if cell.robot_at in machine.inside:
            await cell.move(machine.outside)


def _nests(station: Station | Nest) -> list[Nest]:
    return list(station.nests.values()) if isinstance(station, Station) else [station]


async def _tidy(cell: Cell, gripper: Gripper, *, keep_suspect: bool = False) -> None:
    """Leave the robot outside, with this gripper either open or holding a sound part."""
    await leave_machines(cell)
    if (part := cell.part_at(gripper)) is None:
        if not (await cell.check(is_open(gripper))).passed:
            await cell.release(gripper)
    elif part.condition == "suspect" and cell.can_reject and not keep_suspect:
        await cell.reject(gripper)


async def _get_rid_of(cell: Cell, gripper: Gripper) -> None:
    if cell.can_reject:
        await cell.reject(gripper)
    else:
        await cell.fault(
            f"The part in the {gripper.label} has nowhere to go",
            remedy="Stop, vent the air and take the part out. Then say that you removed it.",
        )


def _has_room(
    cell: Cell, operations: Collection[str], gripper: Gripper, emptied: Gripper | None = None
) -> bool:
    """Tell whether a part with these operations could go on from that gripper.

    If its next machine is full, it takes a free hand to unload that first.
    """
    onward = [
        nest
        for machine in cell.machines
        for nest in machine.nests
        if machine.operation not in operations and set(nest.requires) <= set(operations)
    ]
    spare = [each for each in cell.grippers if each != gripper]
    has_a_hand = any(each == emptied or not cell.part_at(each) for each in spare)
    return not onward or has_a_hand or not all(map(cell.part_at, onward))


def _has_a_part_for(cell: Cell, machine: Machine, gripper: Gripper) -> bool:
    part = cell.part_at(gripper)
    return part is not None and machine.takes(part)


def _spent_nests(cell: Cell, machine: Machine) -> list[Nest]:
    """Return those whose part has been started on, or never can be."""
    return [n for n in machine.nests if (part := cell.part_at(n)) and not n.takes(part)]


async def _empty_the_wrong_hand(cell: Cell, machine: Machine, give: Gripper, take: Gripper) -> None:
    """A person may have left a part in a gripper from which the program would never take it."""
    if _has_a_part_for(cell, machine, take):
        await _get_rid_of(cell, take)
    part = cell.part_at(give)
    if part and (
        part.condition == "suspect" or (machine.finishes and part.condition == "finished")
    ):
        await _get_rid_of(cell, give)


async def _swap(cell: Cell, machine: Machine, give: Gripper | None, take: Gripper | None) -> None:
    def nest_to_unload() -> Nest | None:
        if take is None or cell.part_at(take):
            return None
        emptied = give if give and _has_a_part_for(cell, machine, give) else None
        for nest in _spent_nests(cell, machine):
            part = cell.part_at(nest)
            if machine.finishes or part is None or part.condition == "suspect":
                return nest
            if _has_room(cell, {*part.operations, machine.operation}, take, emptied):
                return nest
        return None

    def nest_to_load() -> Nest | None:
        part = cell.part_at(give) if give else None
        return next(
            (n for n in machine.nests if part and n.takes(part) and not cell.part_at(n)), None
        )

    if not (nest_to_unload() or nest_to_load()):
        return
    await cell.parallel(go_to_machine(cell, machine), open_when_done(cell, machine))
    if take and (nest := nest_to_unload()):
        await unload_with_retry(cell, nest, take)
    if give and (nest := nest_to_load()):
        await load(cell, nest, give)
    cell.phase("leave")
    await leave_machines(cell)


async def go_to_machine(cell: Cell, machine: Machine) -> None:
    if cell.robot_at != machine.outside:
        cell.phase("approach")
        await cell.move(machine.outside)


async def open_when_done(cell: Cell, machine: Machine) -> None:
    await cell.wait_for(machine)
    cell.phase("door")
    await cell.open_door(machine)


async def _start(cell: Cell, machine: Machine) -> None:
    await cell.wait_for(machine)
    for nest in machine.nests:  # somebody may have loaded it by hand
        if nest.clamp and cell.part_at(nest) and not (await cell.check(holding(nest.clamp))).passed:
            await cell.grip(nest.clamp)
    cell.phase("door")
    await cell.shut_door(machine)
    cell.phase("start")
    if not _spent_nests(cell, machine):  # a part may have become suspect meanwhile
        await cell.start(machine)
