"""Finding a dead gripper sensor before a missed grip does."""

from cellctl import Cell, Gripper
from cellctl.checks import has_let_go, is_empty, is_open
from cellctl.sequences.hands import leave_machines


async def prove_grippers(cell: Cell, *grippers: Gripper, every: int = 10) -> None:
    """Every so many cycles, close each gripper on air, and trap unless its sensors show nothing.

    A good cycle never closes on nothing, so a dead overtravel switch goes unnoticed until it makes
    a missed grip look like a hold. Without `grippers` it proves all. A full one waits its turn.
    """
    if isinstance(every, bool) or not isinstance(every, int) or every < 1:
        raise ValueError(f"every is a whole number of cycles from 1 up, not {every!r}")
    for gripper in grippers or cell.grippers:
        key = f"cycle in which {gripper.name} was proved"
        if cell.cycle - cell.memory.get(key, 0) >= every and not cell.part_at(gripper):
            await leave_machines(cell)
            await _prove(cell, gripper)
            cell.memory[key] = cell.cycle


async def _prove(cell: Cell, gripper: Gripper) -> None:
    cell.phase("prove")
    await cell.ensure(is_empty(gripper))
    await cell.grip(gripper)
    await cell.ensure(
        has_let_go(gripper) & ~is_open(gripper),
        message=f"The {gripper.label} closed on air, and its sensors did not show that",
        remedy="Vent the air, check its sensors and their cables, acknowledge, then resume.",
    )
    await cell.release(gripper)
    await cell.ensure(is_open(gripper) & is_empty(gripper))
