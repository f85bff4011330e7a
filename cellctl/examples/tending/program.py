"""Tends a lathe. Each cycle fetches a raw part, swaps it for the finished one, and delivers that.

Every call asks the ledger what is left to do. So the first part, the last part and the cycle after
a stop need no code of their own.
"""

from cellctl import Cell
from cellctl.sequences import deliver, fetch, prove_grippers, tend


async def main(cell: Cell) -> None:
    raw, done = cell.gripper("raw"), cell.gripper("done")
    await fetch(cell, cell.station("infeed"), raw)
    await tend(cell, cell.machine("lathe"), give=raw, take=done)
    await deliver(cell, cell.station("outfeed"), done)
    await prove_grippers(cell, every=5)  # while the lathe works, so it costs no time
