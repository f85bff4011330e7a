"""Trays: grids of pockets with no sensors. Fields that hold a `str` name a signal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cellctl.model.kept import PocketState


@dataclass(frozen=True, slots=True, kw_only=True)
class Grid:
    """Pockets are numbered from 1, a row at a time. The first is at the taught pose."""

    rows: int
    columns: int
    pitch_mm: tuple[float, ...]  # from column to column along x, and from row to row along y

    @property
    def size(self) -> int:
        return self.rows * self.columns

    def offset_mm(self, pocket: int) -> tuple[float, float, float]:
        row, column = divmod(pocket - 1, self.columns)
        return round(column * self.pitch_mm[0], 1), round(row * self.pitch_mm[1], 1), 0

    def nearest(self, offset_mm: Sequence[float]) -> int:
        """Return the pocket that lies nearest to an offset from the first."""
        column, row = (
            max(0, min(count - 1, round(mm / pitch))) if count > 1 else 0
            for mm, pitch, count in zip(
                offset_mm[:2], self.pitch_mm, (self.columns, self.rows), strict=True
            )
        )
        return row * self.columns + column + 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Swap:
    """The signals of a drawer, or of any tray that a person swaps while the cell runs."""

    present: str
    lock: str | None = None  # output
    lamp: str | None = None  # output, which is on while the tray should be swapped
    shortest_ms: int = 2000  # nobody can swap it in less
    confirm: bool = False  # no swap is taken on the switch's word alone

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.lock, self.lamp)))


class Pocket(NamedTuple):
    """One pocket, as the ledger had it when asked."""

    number: int
    name: str  # drawer.7
    state: PocketState
    offset_mm: tuple[float, float, float]  # to give to `cell.move`
