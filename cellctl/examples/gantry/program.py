"""Nine moves: approach, lower, grip, lift, transfer, lower, release, retract and return."""

from cellctl import Cell
from cellctl.checks import is_open, part_absent, part_present
from cellctl.sequences import load, prove_grippers, unload


async def main(cell: Cell) -> None:
    pick, place, gripper = cell.station("pick"), cell.station("place"), cell.gripper("gripper")
    await prove_grippers(cell, every=10)

    if not cell.part_at(gripper):  # after a stop, the part may be in hand already
        if not (await cell.check(is_open(gripper))).passed:
            await cell.release(gripper)
        await cell.suspend_until(part_present(pick), reason="The pick nest is empty")
        await unload(cell, pick, gripper)  # stops before the lift unless the grip can bear it

    await cell.suspend_until(part_absent(place), reason="The place nest is full")
    await load(cell, place, gripper)
    cell.phase("return")
    await cell.move("home")
