"""The wrist camera and its segmentation, for the simulator: what is in view, and how badly."""

import math
import random
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from cellctl.examples.stacking.blocks import (
    HEIGHT_MM,
    LENGTH_MM,
    WIDTH_MM,
    Block,
    Outline,
    Point,
    edges,
    hull,
)

# The truth, of which the map's calibration is only a measurement.
FIELD_MM, LENS_MM, CENTRE_MM, TWIST_DEG = 600, 900, (2, -3), 1.2

SHIFT_MM = 0.8  # of a whole mask (standard deviation); a mask's pixel is some 3 mm
RAGGED_MM = 1  # the most that each of its points is off besides
DEPTH_MM = 1  # (standard deviation)
MERGES, OVERLOOKS = 0.03, 0.01  # chances, for each block in each picture
SLICES = 15  # along a block, in which what can be seen of it is worked out
THINNEST_MM = 4  # of a strip that still shows


class _Mask(NamedTuple):
    outline: Outline
    top_mm: float


class Camera:
    def __init__(self, dice: random.Random) -> None:
        self._dice = dice

    def picture(self, blocks: Sequence[Block]) -> dict[str, Any]:
        dice, masks = self._dice, {}
        upwards = sorted(blocks, key=lambda block: block.z_mm)
        heights_mm = [block.z_mm for block in upwards]
        for block in blocks:
            higher = upwards[bisect_right(heights_mm, block.z_mm + HEIGHT_MM / 3) :]
            above = [other for other in block.near(higher) if _hides(other, block)]
            if (seen := _visible(block, tuple(above))) and dice.random() >= OVERLOOKS:
                masks[block] = _Mask(self._blurred(block, seen), block.top_mm)
        for block in list(masks):
            merging = block in masks and dice.random() < MERGES
            if merging and (other := _touching(block, list(masks))):
                both = hull([*masks[block].outline, *masks.pop(other).outline])
                masks[block] = _Mask(both, max(block.top_mm, other.top_mm))
        found = list(masks.values())
        dice.shuffle(found)  # or their order would tell which lies on which
        return {
            "masks": [self._line(mask) for mask in found],
            "heights_mm": [round(dice.gauss(mask.top_mm, DEPTH_MM), 1) for mask in found],
        }

    def _blurred(self, block: Block, seen: Outline) -> Outline:
        gauss, uniform = self._dice.gauss, self._dice.uniform
        along, across = gauss(0, SHIFT_MM), gauss(0, SHIFT_MM)
        return [
            block.point(
                u + along + uniform(-RAGGED_MM, RAGGED_MM),
                v + across + uniform(-RAGGED_MM, RAGGED_MM),
            )
            for u, v in seen
        ]

    def _line(self, mask: _Mask) -> str:
        scale = LENS_MM / (LENS_MM - (mask.top_mm - HEIGHT_MM)) / FIELD_MM
        cos, sin = (scale * turn(math.radians(TWIST_DEG)) for turn in (math.cos, math.sin))
        pixels = []
        for x_mm, y_mm in mask.outline:
            x, y = x_mm - CENTRE_MM[0], y_mm - CENTRE_MM[1]
            pixels.append(f"{0.5 + x * cos + y * sin:.5f} {0.5 + x * sin - y * cos:.5f}")
        # The confidence is no clue to a good grasp: a network is sure of a half-hidden block too.
        return f"0 {' '.join(pixels)} {self._dice.uniform(0.7, 0.99):.2f}"


def _touching(block: Block, others: list[Block]) -> Block | None:
    halo = block.box(-LENGTH_MM / 2 - 3, LENGTH_MM / 2 + 3, WIDTH_MM + 6)
    level = (other for other in block.near(others) if abs(other.z_mm - block.z_mm) < HEIGHT_MM)
    return next((other for other in level if other.covers(halo)), None)


# Few blocks move between one picture and the next, and one that does is a new Block.
@lru_cache(maxsize=2048)
def _hides(upper: Block, lower: Block) -> bool:
    return upper.covers(lower.outline)


@lru_cache(maxsize=512)
def _visible(block: Block, above: tuple[Block, ...]) -> Outline:
    """Return the largest piece of a block that shows, along and across it."""
    covers = [list(edges([block.locate(*p) for p in b.outline])) for b in above]
    stations = [LENGTH_MM * (n / SLICES - 0.5) for n in range(SLICES + 1)]
    strips = [(along, *_widest_gap(along, covers)) for along in stations]
    runs = groupby(strips, key=lambda strip: strip[2] - strip[1] >= THINNEST_MM)
    run = max((list(run) for shows, run in runs if shows), key=_area, default=[])
    if len(run) < 2:
        return []
    # Where neither side bends, a point would only make the answer longer.
    bends = [
        b for a, b, c in zip(run, run[1:], run[2:], strict=False) if not a[1:] == b[1:] == c[1:]
    ]
    run = [run[0], *bends, run[-1]]
    return [(u, low) for u, low, _ in run] + [(u, high) for u, _, high in reversed(run)]


def _area(strips: list[tuple[float, float, float]]) -> float:
    return sum(high - low for _, low, high in strips)


def _widest_gap(along: float, covers: list[list[tuple[Point, Point]]]) -> Point:
    gaps = [(-WIDTH_MM / 2, WIDTH_MM / 2)]
    for cover in covers:
        crossings = [
            a[1] + (b[1] - a[1]) * (along - a[0]) / (b[0] - a[0])
            for a, b in cover
            if (a[0] < along) != (b[0] < along)
        ]
        if crossings:
            start, end = min(crossings), max(crossings)
            pieces = [p for lo, hi in gaps for p in ((lo, min(hi, start)), (max(lo, end), hi))]
            gaps = [(low, high) for low, high in pieces if high > low]
    return max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))
