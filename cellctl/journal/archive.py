"""Reading history, which is the same in a journal and in the plant database."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self

from sqlalchemy import Connection, select

from cellctl.journal import queries
from cellctl.journal.history import History
from cellctl.journal.recordings import read_recording
from cellctl.journal.records import EventRecord, FaultRecord
from cellctl.journal.tables import cells, events
from cellctl.journal.tally import Tally
from cellctl.recording import CycleRecord, Recording


class Archive(ABC):
    """The history of one cell or of many. The lists are those of one cell."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """Give one consistent view. A failure of the database is an InputError."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _cell_in(self, connection: Connection) -> str:
        """Return the cell that was asked for, or the only one. Any other case is an InputError."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def cells(self) -> dict[str, str]:
        """Return the mode of every cell here, by name."""
        with self.reading() as connection:
            return dict(sorted((row.name, row.mode) for row in connection.execute(select(cells))))

    @contextmanager
    def tallies(self, *, every_cell: bool) -> Iterator[list[Tally]]:
        """Give what reports are made from, in one consistent view."""
        with self.reading() as connection:
            yield Tally.of(connection, None if every_cell else self._cell_in(connection))

    def faults(self, limit: int | None = None) -> list[FaultRecord]:
        """Return the faults, or the latest `limit` of them, oldest first."""
        with self.reading() as connection:
            history = History(connection, self._cell_in(connection))
            return history.faults(limit, with_unshelvings=False)[::-1]

    def cycles(self, limit: int | None = None) -> list[CycleRecord]:
        """Return the cycles, or the latest `limit` of them, oldest first."""
        with self.reading() as connection:
            return History(connection, self._cell_in(connection)).cycles(limit)[::-1]

    def events(self, cycle: int | None = None) -> list[EventRecord]:
        """Return the events of one cycle, or else all of them, in order."""
        query = queries.EVENTS.order_by(events.c.id)
        if cycle is not None:
            query = query.filter_by(cycle=queries.clamp(cycle))
        with self.reading() as connection:
            return queries.read_events(connection, query.filter_by(cell=self._cell_in(connection)))

    def recording(self, cycle_id: int) -> Recording:
        with self.reading() as connection:
            return read_recording(connection, self._cell_in(connection), cycle_id)
