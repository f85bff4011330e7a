"""Loads four bases, gives four others their lids, takes four assemblies off, and turns the table.

Every call asks the ledger what is left to do. So the first parts, the last parts and the cycle
after a stop need no code of their own.
"""

from cellctl import Cell
from cellctl.sequences import advance, assemble, deliver, fetch, take_off


async def main(cell: Cell) -> None:
    head, dial = cell.gripper("head"), cell.indexer("dial")
    await fetch(cell, cell.station("bases"), head)
    await deliver(cell, cell.station("load"), head)
    await assemble(cell, cell.station("lids"), cell.station("top"), head)
    await take_off(cell, dial, head)
    await deliver(cell, cell.station("belt"), head)
    await advance(cell, dial)
