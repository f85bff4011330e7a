"""Bounce, travel and settling from the trace, and the map's times that would cover them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from cellctl.commissioning.checkout.results import Result
from cellctl.commissioning.checkout.trace import Change

BURST_MS = 100  # edges closer together than this are one contact bouncing, and not a hand
_MARGIN = 1.5  # a few samples do not show the worst case


def bursts(changes: Sequence[Change]) -> list[list[Change]]:
    groups = [[change] for change in changes[:1]]
    for before, change in pairwise(changes):
        if change.at_us - before.at_us >= BURST_MS * 1000:
            groups.append([])
        groups[-1].append(change)
    return groups


def resolution_ms(changes: Iterable[Change]) -> float:
    return math.ceil(max((change.gap_us for change in changes), default=0) / 100) / 10


def covering_ms(measured_ms: float, resolution_ms: float) -> int:
    """Return a setting, in whole tens, for a time that may have been a scan longer than seen."""
    return 10 * max(1, math.ceil(_MARGIN * (measured_ms + resolution_ms) / 10))


def with_travel(
    result: Result, arrivals: Sequence[Change], what: str, shortest_ms: int, scan_ms: int
) -> Result:
    """Add the times of a door or a table. Each arrival's is counted from its setting off."""
    times_ms = [round(change.at_us / 1000, 1) for change in arrivals]
    resolution, detail = resolution_ms(arrivals), result.detail
    if min(times_ms) < shortest_ms:
        detail += f" {what} took {min(times_ms):g} ms: lower shortest_ms, or the cell will fault."
    measured = {"travel_ms": max(times_ms), "resolution_ms": resolution}
    suggested = {"travel_ms": covering_ms(max(times_ms), resolution + scan_ms)}
    return replace(result, detail=detail, measured=measured, suggested=suggested)


def bounce(changes: Sequence[Change]) -> tuple[dict[str, float], dict[str, int]]:
    """Return what was measured of a switch's edges, and what to set."""
    longest_us = max((b[-1].at_us - b[0].at_us for b in bursts(changes)), default=0)
    bounce_ms, resolution = round(longest_us / 1000, 1), resolution_ms(changes)
    measured = {"bounce_ms": bounce_ms, "resolution_ms": resolution}
    return measured, {"debounce_ms": covering_ms(bounce_ms, resolution)}
