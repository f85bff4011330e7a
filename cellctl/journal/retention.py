"""Pruning old cycles and shrinking the file, in steps too small to hold up the service's writer."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlalchemy import BigInteger, ColumnElement, Table, literal_column, select

from cellctl.journal import expiry, queries
from cellctl.journal.baselines import delete_unused_baselines
from cellctl.journal.storage.connections import Connections
from cellctl.journal.storage.privacy import make_private
from cellctl.journal.storage.shares import require_local
from cellctl.journal.storage.space import Space, keep_reserve, make_room_to_prune, size_of
from cellctl.journal.storage.sqlite import (
    WAL_BYTES,
    DiskFullError,
    SharedConnection,
    decoding,
    explaining,
    wal_of,
)
from cellctl.journal.storage.vetting import traceless_access, vet
from cellctl.journal.tables import cells, chunks, cycles, events, pruning
from cellctl.model.errors import InputError

# The most that one transaction touches: each is a few milliseconds' work.
CYCLES_AT_ONCE = 20
ROWS_AT_ONCE = 200
PAGES_AT_ONCE = 128
FILL = 0.9  # of the limit, besides the WAL: the rest is for what arrives before the next pass
_ROWID = literal_column("rowid", BigInteger)


@dataclass(frozen=True, slots=True)
class Retention:
    keep_days: float
    max_bytes: int


@dataclass(slots=True)
class Pruned:
    """What a pass did, or for a dry run would do."""

    bytes_before: int
    bytes_after: int = 0  # a dry run's is an estimate
    cycles: int = 0
    first: int | None = None
    last: int | None = None
    waits_for_plant: bool = False  # more was due, but the plant database has not got it yet
    finished: bool = True  # or else its time ran out
    wal_bytes: int = 0  # of `bytes_after`
    free_bytes: int = 0  # on the journal's disk afterwards, besides the reserve
    floor_bytes: int = 0  # what retention tries to keep free

    def excess(self, retention: Retention) -> str:
        """Return why the journal is still over its limit, or "" if it is not."""
        if self.bytes_after <= retention.max_bytes:
            return ""
        return self._obstacle()

    def shortage(self) -> str:
        """Return why the disk still has less free than retention aims for, or "" if it has not."""
        return self._obstacle() if self.free_bytes < self.floor_bytes else ""

    def _obstacle(self) -> str:
        if self.waits_for_plant:
            return "the plant database has not got its cycles yet"
        if self.wal_bytes > WAL_BYTES:
            return "a program that is reading it keeps it from shrinking"
        return "all that is left must be kept"


def prune(
    path: Path, retention: Retention, *, dry_run: bool = False, for_s: float = float("inf")
) -> Pruned:
    """Make one pass, which may be killed at any moment, and may run beside a service."""
    path = Path(os.path.realpath(path))
    if not dry_run:
        require_local(path)
    until_s = time.monotonic() + for_s
    try:
        with explaining(path), decoding(path), ExitStack() as stack:
            if make_room_to_prune(path):
                stack.callback(keep_reserve, path)
            vet(path, create=False)
            result, space = Pruned(_disk_bytes(path)), Space.around(path)
            target_bytes = _target_bytes(retention, result.bytes_before, space)
            if dry_run:
                with closing(SharedConnection(path, traceless_access(path))) as shared:
                    _Pass(shared, retention, target_bytes, result, until_s).estimate()
                spare = space.spare + result.bytes_before - result.bytes_after
            else:
                make_private(path)
                wal_bytes = min(WAL_BYTES, space.free // 8)
                with closing(Connections(path, wal_bytes=wal_bytes)) as journal:
                    _Pass(journal.writer, retention, target_bytes, result, until_s).run(journal)
                result.wal_bytes, result.bytes_after = size_of(wal_of(path)), _disk_bytes(path)
                keep_reserve(path)
                spare = Space.around(path).spare
    except DiskFullError as error:
        raise InputError(
            f"{path} cannot be pruned: the disk is full, and no reserve is left; "
            "free 10 MB there and try again"
        ) from error
    result.free_bytes, result.floor_bytes = max(0, spare), space.floor
    return result


def is_crowded(path: Path, retention: Retention) -> bool:
    """Tell, without opening it, whether a journal is near its limit or its disk near full."""
    try:
        size, space = _disk_bytes(path), Space.around(path)
    except OSError:
        return True  # a pass will say what is wrong
    return size > _target_bytes(retention, size, space) or space.spare < space.warning_level


def _target_bytes(retention: Retention, size: int, space: Space) -> float:
    """Return the size that keeps within the limit, and leaves enough of the disk free."""
    for_disk = size + space.spare - space.floor / FILL
    return min(FILL * retention.max_bytes - WAL_BYTES, for_disk)


def _disk_bytes(path: Path) -> int:
    return path.stat().st_size + size_of(wal_of(path))


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


class _Pass:
    def __init__(
        self,
        shared: SharedConnection,
        retention: Retention,
        target_bytes: float,
        result: Pruned,
        until_s: float,
    ) -> None:
        self._shared = shared
        self._result = result
        self._until_s = until_s
        self._target_bytes = target_bytes
        self._supposed_freed = 0
        with shared.transaction() as connection:
            self._cell = cell = queries.cell_of(connection)
            self._through = expiry.pruned_through(connection, cell)
            keep = timedelta(days=retention.keep_days)
            self._first_young = expiry.first_young_cycle(connection, cell, keep)

    def estimate(self) -> None:
        for doomed in self._batches():
            with self._shared.transaction() as connection:
                self._supposed_freed += expiry.estimated_bytes(connection, self._cell, doomed)
        self._result.bytes_after = self._used_bytes()

    def run(self, journal: Connections) -> None:
        # No flush while holding the lock. A power cut can then undo pruning, but not tear it.
        self._shared.pragma("synchronous=NORMAL")
        for doomed in self._batches():
            # First, so that nobody takes half a recording for a damaged one.
            self._mark(journal, doomed)
            self._delete(journal, chunks, expiry.recordings(self._cell, doomed))
            self._delete(journal, events, expiry.bulk_events(self._cell, doomed))
            self._note_progress(journal)
        self._shrink(journal)

    def _batches(self) -> Iterator[list[int]]:
        while due := self._due():
            self._through = due[-1].id
            doomed = [cycle.id for cycle in due if not cycle.kept]
            yield doomed
            if doomed:
                self._result.cycles += len(doomed)
                self._result.first, self._result.last = self._result.first or doomed[0], doomed[-1]
            if self._out_of_time():
                return

    def _due(self) -> list[expiry.Candidate]:
        too_large = self._used_bytes() > self._target_bytes
        with self._shared.transaction() as connection:
            upcoming = expiry.candidates(connection, self._cell, self._through, CYCLES_AT_ONCE)
            forwarded = connection.scalar(select(cells.c.forwarded))
        due = [cycle for cycle in upcoming if too_large or cycle.id < self._first_young]
        free = [cycle for cycle in due if forwarded is None or cycle.next_event <= forwarded]
        self._result.waits_for_plant = free != due
        return free

    def _mark(self, journal: Connections, doomed: list[int]) -> None:
        these = (cycles.c.cell == self._cell) & cycles.c.id.in_(doomed)
        listed = select(*(column for column in cycles.c if column is not cycles.c.start))
        with _giving_way(), journal.writing() as connection:
            if rows := connection.execute(listed.where(these)).mappings().all():
                # SQLite merges pages after a delete. After an update each would stay, near empty.
                connection.execute(cycles.delete().where(these))
                thin = [{**row, "start": None, "pruned": True} for row in rows]
                connection.execute(cycles.insert(), thin)
                delete_unused_baselines(connection, self._cell, doomed)

    def _delete(self, journal: Connections, table: Table, which: ColumnElement[bool]) -> None:
        some = select(_ROWID).select_from(table).where(which).limit(ROWS_AT_ONCE)
        deleting = table.delete().where(_ROWID.in_(some.correlate(None)))
        count = ROWS_AT_ONCE
        while count == ROWS_AT_ONCE:
            with _giving_way(), journal.writing() as connection:
                count = connection.execute(deleting).rowcount

    def _note_progress(self, journal: Connections) -> None:
        with _giving_way(), journal.writing() as connection:
            # Another pass may have got further meanwhile.
            self._through = max(self._through, expiry.pruned_through(connection, self._cell))
            connection.execute(pruning.delete().filter_by(cell=self._cell))
            connection.execute(pruning.insert().values(cell=self._cell, through=self._through))

    def _shrink(self, journal: Connections) -> None:
        for _ in range(0, self._shared.pragma("freelist_count"), PAGES_AT_ONCE):
            with _giving_way(), journal.writing() as connection:
                # Python steps this pragma only once, and each step frees one page.
                for _ in range(PAGES_AT_ONCE):
                    connection.exec_driver_sql("PRAGMA incremental_vacuum(1)").close()
            if self._out_of_time():
                break
        journal.empty_wal()

    def _used_bytes(self) -> int:
        pages = self._shared.pragma("page_count") - self._shared.pragma("freelist_count")
        return int(pages * self._shared.pragma("page_size") - self._supposed_freed)

    def _out_of_time(self) -> bool:
        self._result.finished = time.monotonic() < self._until_s
        return not self._result.finished


@contextmanager
def _giving_way() -> Iterator[None]:
    """Rest after holding the lock: SQLite has no queue, and a waiting writer only polls."""
    began_s = time.monotonic()
    yield
    time.sleep(2 * (time.monotonic() - began_s))
