from cellctl.checks import off, on, part_absent, part_present
from cellctl.sequences import load, unload


async def main(cell):
    infeed, mill, outfeed = (cell.station(n) for n in ("infeed", "mill", "outfeed"))
    g = cell.gripper("g")
    if not cell.part_at(g) and not cell.part_at(mill):
        await cell.suspend_until(part_present(infeed), reason="empty")
        await unload(cell, infeed, g)
    if (p := cell.part_at(g)) and p.condition == "raw":
        await open_door(cell)
        await load(cell, mill, g)
    if p := cell.part_at(mill):
        if p.condition == "raw":
            await cell.set("open_door", False)
            await cell.ensure(off("door_open"))
            await cell.pulse("cycle_start", 100)
            await cell.ensure(on("in_cycle"))
            cell.mark(p, "finished")
        await cell.ensure(off("in_cycle"), within_ms=10_000)
        await open_door(cell)
        await unload(cell, mill, g)
    await cell.suspend_until(part_absent(outfeed), reason="full")
    await load(cell, outfeed, g)


async def open_door(cell):
    await cell.set("open_door", True)
    await cell.dwell(520)
    await cell.ensure(on("door_open"))
