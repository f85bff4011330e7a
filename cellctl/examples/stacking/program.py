"""Builds a tower from a pile, takes it back to the pile, and begins again. A cycle is one block.

The tower's count and the direction of work outlive a restart, so any cycle can be the first.
"""

from functools import partial

from cellctl import Cell
from cellctl.sequences import prove_grippers
from cellctl.stacking import is_full, pick, place, put_back, unstack

SHAKE_MS, SETTLE_MS = 400, 300
ATTEMPTS = 8  # with one grasp in five failing, three would stop every third tower


async def main(cell: Cell) -> None:
    pile, tower, gripper = cell.station("pile"), cell.station("tower"), cell.gripper("gripper")

    if (part := cell.part_at(gripper)) and part.condition == "suspect":
        await cell.reject(gripper)
    if is_full(cell, tower):
        cell.memory["building"] = False
    elif cell.count(tower) == 0 and not cell.part_at(gripper):
        cell.memory["building"] = True
    await prove_grippers(cell, every=10)

    if cell.memory.get("building", True):
        stir = partial(shake, cell)
        if cell.part_at(gripper) or await pick(cell, pile, gripper, attempts=ATTEMPTS, stir=stir):
            await place(cell, tower, gripper)
    elif cell.part_at(gripper) or await unstack(cell, tower, gripper):
        await put_back(cell, pile, gripper, drop=True)


async def shake(cell: Cell) -> None:
    await cell.pulse("shake", SHAKE_MS)
    await cell.dwell(SETTLE_MS)
