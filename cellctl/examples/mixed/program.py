"""Each cycle gauges one part. A bore out of tolerance traps."""

from cellctl import Cell
from cellctl.checks import between, pulsed
from cellctl.sequences import deliver, fetch, load, prove_grippers, unload


async def main(cell: Cell) -> None:
    infeed, gauge, outfeed = (cell.station(name) for name in ("infeed", "gauge", "outfeed"))
    gripper = cell.gripper("gripper")
    await cell.set("run_lamp", True)
    await prove_grippers(cell, every=10)

    # After a stop, a cycle may begin with a part in hand or in the gauge.
    if not cell.part_at(gauge):
        await fetch(cell, infeed, gripper)
    if (part := cell.part_at(gripper)) and part.condition == "raw":
        await load(cell, gauge, gripper)

    if not cell.part_at(gripper) and (part := cell.part_at(gauge)):
        # The gauge signals "done" for less than a scan, so watch its counter instead.
        before = await cell.read("measured")
        await cell.pulse("measure", 100)
        await cell.ensure(pulsed("measured", since=before), message="The gauge did not measure")
        await cell.ensure(between("bore_mm", 19.95, 20.05), within_ms=0)
        cell.mark(part, "finished")
        await unload(cell, gauge, gripper)

    await deliver(cell, outfeed, gripper)
