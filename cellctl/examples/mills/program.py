"""Takes a blank through op10, the flip stand and op20, marks and gauges it, and puts it back.

Every call asks the ledger what is left to do. So the first part, the last part and the cycle after
a stop need no code of their own.
"""

from cellctl import Cell
from cellctl.sequences import Gauge, deliver, fetch, measure, regrip, tend

MARKER = Gauge(
    "marker_go", "marker_done", {"serial": "code"}, pose="marker", requires=["op20"], marks=True
)
GAUGE = Gauge("gauge_go", "gauge_done", {"bore_mm": "bore"}, pose="gauge", requires=["op20"])


async def main(cell: Cell) -> None:
    raw, done = cell.gripper("raw"), cell.gripper("done")
    drawers = [cell.station("left"), cell.station("right")]
    if cell.batch.begun < cell.settings["batch"]:
        await fetch(cell, drawers, raw)
    await tend(cell, cell.machine("op10"), give=raw, take=done)
    await regrip(cell, cell.station("flip"), give=done, take=raw)
    await tend(cell, cell.machine("op20"), give=raw, take=done)
    await measure(cell, MARKER, done)
    await measure(cell, GAUGE, done, bore_mm=cell.recipe["bore_mm"])
    is_sample = (cell.batch.good + 1) % cell.settings["inspect_every"] == 0
    await deliver(cell, cell.station("inspection") if is_sample else drawers, done)
    if cell.batch.good >= cell.settings["batch"] and not cell.batch.in_process:
        cell.end_batch()
