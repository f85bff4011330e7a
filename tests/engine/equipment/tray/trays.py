"""A cell of small trays, and a program that takes each part through a vise."""

from pathlib import Path

from cellctl.sequences import deliver, fetch, load, unload
from tests.support import Rig, cell_map

MAP = Path(__file__).with_name("trays.yaml")


def through_the_vise(sources, targets):
    async def main(cell):
        hand, vise = cell.gripper("hand"), cell.station("vise")
        if not cell.part_at(vise) and await fetch(cell, [*map(cell.station, sources)], hand):
            await load(cell, vise, hand)
        if cell.part_at(vise):
            await unload(cell, vise, hand)
        await deliver(cell, [*map(cell.station, targets)], hand)

    return main


def trays(program, *edits, unattended=(), **options):
    """Return a started cell. Nobody swaps the `unattended` trays."""
    cell = Rig(program, cell_map(*edits, path=MAP), **options)
    for name in unattended:
        cell.world.act(f"starve-{name}")
    cell.start()
    return cell


def pockets(cell, name):
    return cell._overview().units[f"nest:{name}"]["pockets"]


def question(cell, name):
    return next(place.problem for place in cell._overview().places if place.name == name)
