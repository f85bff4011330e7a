"""A cell's place at the plant: its name there, and how far its journal has been copied."""

from dataclasses import asdict, dataclass
from typing import Self

from sqlalchemy import Connection

from cellctl.journal.queries import select_fields
from cellctl.journal.tables import cursors
from cellctl.model.errors import InputError


class MismatchError(InputError):
    """The journal does not carry on from what the plant has, so somebody has to decide."""


def name_at_plant(cell: str, mode: str) -> str:
    """A rehearsal on somebody's laptop must neither count as production nor take its name."""
    return cell if mode == "live" else f"{cell}@{mode}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Cursor:
    event: int = 0
    run: int = 0
    cycle: int = 0
    steps: int = 0  # of that cycle's recording
    may_skip: bool = False  # over pruned events, until it has caught up
    skipped: int = 0

    @property
    def place(self) -> tuple[int, int]:
        """The key of the next chunk, unless that is in a later cycle."""
        return self.cycle, self.steps

    @classmethod
    def lock(cls, plant: Connection, cell: str) -> Self | None:
        """Wait for whoever else is moving it, such as the last commit of a killed forwarder."""
        query = select_fields(cursors, cls).filter_by(cell=cell)
        row = plant.execute(query.with_for_update()).mappings().first()
        return None if row is None else cls(**row)

    def save(self, plant: Connection, cell: str) -> None:
        plant.execute(cursors.update().filter_by(cell=cell).values(asdict(self)))
