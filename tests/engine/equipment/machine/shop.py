"""A shop with a mill that has everything a machine can, and a washer that has the least."""

from pathlib import Path

from cellctl.sequences import fetch, load
from tests.support import Rig, cell_map, once

MAP = Path(__file__).with_name("shop.yaml")


def shop(program, *edits):
    """Return a started cell that runs the program once."""
    return Rig(once(program), cell_map(*edits, path=MAP)).started()


async def bring(cell):
    """Leave the robot in the open mill, above the part that it has loaded."""
    mill, hand = cell.machine("mill"), cell.gripper("a")
    await fetch(cell, cell.station("infeed"), hand)
    await cell.move("mill_door")
    await cell.open_door(mill)
    await load(cell, cell.station("vice"), hand)


async def load_and_shut(cell):
    await bring(cell)
    await cell.move("mill_door")
    await cell.shut_door(cell.machine("mill"))


async def load_and_start(cell):
    await load_and_shut(cell)
    await cell.start(cell.machine("mill"))


def running(*edits, then=None):
    async def program(cell):
        await load_and_start(cell)
        await cell.wait_for(cell.machine("mill"))
        if then:
            await then(cell)

    cell = shop(program, *edits)
    cell.run_until(lambda: stage(cell) == "running")
    return cell


def stage(cell):
    return cell._scanner.engine._equipment.machines["mill"].status()["stage"]
