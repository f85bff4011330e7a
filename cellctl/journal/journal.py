"""The journal as the rest of cellctl uses it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from cellctl.journal import queries
from cellctl.journal.appender import Appender, Entry, add_run
from cellctl.journal.archive import Archive
from cellctl.journal.columns import readable
from cellctl.journal.records import UserRecord
from cellctl.journal.restoring import restore
from cellctl.journal.storage.database import Database
from cellctl.journal.storage.mark import may_be_old, set_mark
from cellctl.journal.tables import cells, users
from cellctl.journal.tracing.serials import duplicates_in
from cellctl.model.errors import InputError
from cellctl.model.parts.part import Duplicate
from cellctl.model.steps.events import Restored
from cellctl.recording import Run

MODES = ("live", "shadow", "simulated", "played")


class Journal(Database, Archive):
    """One cell's journal. Threads may share it, and a failure of the file is an InputError.

    A service calls `claim`, then `begin_run`, then `write`. Reading needs none of them.
    """

    def __init__(self, path: Path, *, create: bool) -> None:
        super().__init__(path, create=create)
        self.last_event = 0  # the id of the last known to be on disk, once the journal is claimed
        self._claimed: str | None = None
        self._appender: Appender | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, create: bool = False) -> Self:
        """Open a journal; with `create`, make or migrate it. What is refused is left untouched."""
        return cls(Path(path), create=create)

    def claim(self, cell: str, mode: str) -> Restored:
        """Become the journal's one service until `close`, and learn how the last one left off."""
        if mode not in MODES:
            raise ValueError(f"mode must be one of {MODES}, not {mode!r}")
        self.lock()
        try:
            self._fix_cell(cell, mode)
            with self.reading() as connection:
                restored = restore(connection, cell)
        except BaseException:
            self.unlock()
            raise
        self._claimed, self.last_event = cell, restored.last_event
        return replace(restored, may_be_old=may_be_old(self.path, restored.last_event))

    def begin_run(self, run: Run) -> None:
        """Store the logic that the steps written from now on were made with."""
        if self._claimed is None:
            raise RuntimeError("claim the journal before beginning a run")
        with self.writing() as connection:
            run_id = add_run(connection, self._claimed, run)
        self._appender = Appender(self._claimed, run_id)

    def write(self, entries: Sequence[Entry], *, gaps: Collection[int] = ()) -> list[Duplicate]:
        """Commit steps with their wall times, and mark the cycles in `gaps` as incomplete.

        Return the parts to which they gave a serial number that another part already had.
        After a failure, pass the same Step objects again, with any newer ones behind them.
        """
        if self._claimed is None or self._appender is None:
            raise RuntimeError("begin a run before writing to the journal")
        written = [event for step, _ in entries for event in step.events]
        with self.writing() as connection:
            self._appender.append(connection, entries, gaps)
            duplicates = duplicates_in(connection, self._claimed, written)
        if written:
            self.last_event = written[-1].id
            set_mark(self.path, self.last_event)
        return duplicates

    def mark_alive(self, monotonic_us: int) -> None:
        """Record that the run had lasted until then, and that all its earlier steps are written."""
        with self.writing() as connection:
            connection.execute(cells.update().values(alive_us=monotonic_us))

    def forwarded(self) -> int | None:
        """Return the last event known to be at the plant database, or None if there is none."""
        with self.reading() as connection:
            last: int | None = connection.scalar(select(cells.c.forwarded))
        return last

    def mark_forwarded(self, event: int | None) -> None:
        with self.writing() as connection:
            connection.execute(cells.update().values(forwarded=event))

    def _cell_in(self, connection: Connection) -> str:
        return queries.cell_of(connection)

    def add_user(self, name: str, role: str, password_hash: str, *, replace: bool = False) -> None:
        with self.writing() as connection:
            existed = connection.execute(users.delete().filter_by(name=name)).rowcount
            if existed and not replace:
                raise InputError(f'there is already a user "{readable(name)}"')  # and so roll back
            connection.execute(
                users.insert().values(name=name, role=role, password_hash=password_hash)
            )

    def user(self, name: str) -> UserRecord | None:
        with self.reading() as connection:
            row = connection.execute(select(users).filter_by(name=name)).first()
        return None if row is None else UserRecord(row.name, row.role, row.password_hash)

    def has_users(self) -> bool:
        with self.reading() as connection:
            return connection.scalar(select(users.c.name).limit(1)) is not None

    def _fix_cell(self, cell: str, mode: str) -> None:
        with self.writing() as connection:
            first = connection.execute(select(cells)).first()
            if first is None:
                connection.execute(cells.insert().values(name=cell, mode=mode))
            elif (first.name, first.mode) != (readable(cell), mode):
                raise InputError(
                    f'{self.path} is the journal of the {first.mode} cell "{first.name}", '
                    f'so the {mode} cell "{readable(cell)}" needs another: name one with --db'
                )
