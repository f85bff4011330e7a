"""Where to put the jaws for a pick."""

import math
from functools import reduce
from operator import and_
from typing import TypedDict

from cellctl import Cell, Nest, Station
from cellctl.checks import between
from cellctl.model.signals import numeric

_NUDGE_MM = 1.0  # further out with each miss
_GOLDEN_ANGLE = math.radians(137.5)  # so that no two nudges point the same way


class Aim(TypedDict):
    """Arguments of `cell.move`."""

    offset_mm: tuple[float, float, float]
    angle_deg: float


def find(station: Station | Nest, which: str | int | None) -> tuple[Nest, str | int | None]:
    """Return the nest that is meant, or the first of a gang, and the pocket if it is a tray."""
    nests = list(station.nests.values()) if isinstance(station, Station) else [station]
    if len(nests) == 1 and nests[0].grid:
        return nests[0], which
    return nests[0] if nests[0].gang and which is None else station.nest(which), None


async def locate(cell: Cell, place: Nest, misses: int = 0) -> Aim:
    """Aim at the part as the nest senses it now, nudged after a miss but never out of the window.

    A part that lies outside the window is a no-pick: the cell holds until it has been put right.
    """
    x, y, angle = await _sense(cell, place)
    x += _NUDGE_MM * misses * math.cos((misses - 1) * _GOLDEN_ANGLE)
    y += _NUDGE_MM * misses * math.sin((misses - 1) * _GOLDEN_ANGLE)
    x, y = (max(-place.window_mm, min(place.window_mm, value)) for value in (x, y))
    return Aim(offset_mm=(x, y, 0), angle_deg=angle)


async def _sense(cell: Cell, place: Nest) -> list[float]:
    if place.locate is None:
        return [0, 0, 0]
    names = (place.locate.x, place.locate.y, place.locate.angle)
    limits = (place.window_mm, place.window_mm, place.window_deg)
    ranges = [
        between(name, -limit, limit) for name, limit in zip(names, limits, strict=True) if name
    ]
    in_window = reduce(and_, ranges)
    while (verdict := await cell.check(in_window)).failed:
        found = "; ".join(map(str, verdict.evidence))
        message = f"The part at {place.label} is outside the pickup window ({found})"
        await cell.fault(message, code="no_pick")
    if verdict.unknown:
        verdict = await cell.ensure(in_window)
    sensed = {item.signal: item.value for item in verdict.evidence}
    return [numeric(sensed.get(name or "") or 0) for name in names]
