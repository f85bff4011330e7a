"""Each cycle swaps the part in one nest of the fixture, and the nests take turns."""

from cellctl import Cell
from cellctl.checks import between, is_open, part_absent, part_present
from cellctl.sequences import load, prove_grippers, unload, unload_with_retry


async def main(cell: Cell) -> None:
    infeed, outfeed = cell.station("infeed"), cell.station("outfeed")
    gripper = cell.gripper("gripper")
    side = cell.memory.get("side", "left")
    nest = cell.station("fixture").nest(side)

    await cell.ensure(between("air_bar", 5, 7), remedy="Restore the air, acknowledge, then resume.")
    await cell.set("run_lamp", True)
    await prove_grippers(cell, every=10)

    # After a stop, a cycle may begin with a part in hand. So each step asks the ledger.
    if not cell.part_at(gripper):
        if not (await cell.check(is_open(gripper))).passed:
            await cell.release(gripper)
        if part := cell.part_at(nest):
            cell.mark(part, "finished")
            await unload(cell, nest, gripper)

    in_hand = cell.part_at(gripper)
    if in_hand and (in_hand.condition != "raw" or cell.part_at(nest)):
        await cell.suspend_until(part_absent(outfeed), reason="The outfeed is full")
        await load(cell, outfeed, gripper)

    if not cell.part_at(nest):
        if not cell.part_at(gripper):
            await cell.suspend_until(part_present(infeed), reason="The infeed is empty")
            await unload_with_retry(cell, infeed, gripper)
        await load(cell, nest, gripper)

    cell.memory["side"] = "right" if side == "left" else "left"
