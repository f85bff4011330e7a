"""One cell's faults, cycles and audit trail, a page at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, Self, TypeAlias

from sqlalchemy import ColumnElement, Connection, Row, RowMapping, Table, func, select

from cellctl.journal import audit_trail, filters, queries
from cellctl.journal.filters import Filter, Wording
from cellctl.journal.recordings import read_recording
from cellctl.journal.records import AuditRecord, CommentRecord, FaultRecord
from cellctl.journal.storage.sqlite import reading_beside
from cellctl.journal.tables import audit, comments, cycles, events, faults
from cellctl.journal.tally import Tally
from cellctl.model.faults import Finding, Reaction
from cellctl.model.steps.events import Kind
from cellctl.recording import CycleRecord, Recording

_ALL = Filter()
_Said: TypeAlias = tuple[int, int, CommentRecord]  # with its event and its fault


class History:
    """Lists come newest first: up to `limit` rows whose ids are below `before`."""

    def __init__(self, connection: Connection, cell: str) -> None:
        self._connection = connection
        self._cell = cell

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator[Self]:
        """View the journal of a running service. That has vetted it, so its pages go unchecked."""
        with reading_beside(path) as connection:
            yield cls(connection, queries.cell_of(connection))

    def faults(
        self,
        limit: int | None,
        before: int | None = None,
        wanted: Filter = _ALL,
        *,
        with_unshelvings: bool = True,
    ) -> list[FaultRecord]:
        columns = (faults.c[each.name] for each in fields(FaultRecord) if each.name != "comments")
        query = select(*columns).where(*filters.for_faults(self._cell, wanted))
        if not (rows := self._page(query, faults, limit, before)):
            return []
        ids = [row.id for row in rows]
        said = _comments(self._connection, self._cell, ids)
        if with_unshelvings:
            said += _unshelvings(self._connection, self._cell, ids)
        by_fault: dict[int, list[CommentRecord]] = {}
        for _, fault, comment in sorted(said, key=lambda each: each[0]):
            by_fault.setdefault(fault, []).append(comment)
        return [_fault_record(row._mapping, by_fault.get(row.id, [])) for row in rows]

    def cycles(
        self, limit: int | None, before: int | None = None, wanted: Filter = _ALL
    ) -> list[CycleRecord]:
        query = queries.CYCLES.where(*filters.for_cycles(self._connection, self._cell, wanted))
        return [CycleRecord(**row._mapping) for row in self._page(query, cycles, limit, before)]

    def audit(
        self,
        limit: int,
        before: int | None = None,
        wanted: Filter = _ALL,
        wording: Wording | None = None,
    ) -> list[AuditRecord]:
        """`wording` lets the filter's text find the words that an entry is shown in."""
        query = select(audit).where(*filters.for_audit(self._cell, wanted, wording))
        return [
            AuditRecord(row.id, row.at, row.cycle, row.user_name, row.action, row.args, row.refusal)
            for row in self._page(query, audit, limit, before)
        ]

    def codes(self) -> list[str]:
        """Return every code that a logged fault has."""
        query = select(faults.c.code).filter_by(cell=self._cell).distinct()
        return sorted(self._connection.scalars(query))

    def cycle_of(self, entry: AuditRecord) -> CycleRecord | None:
        """Return the cycle that ran a manual action or a recovery. Other entries have none."""
        if entry.refusal is not None or entry.action not in audit_trail.RUN_AS_CYCLES:
            return None
        number = audit_trail.cycle_of(self._connection, self._cell, entry)
        return self.cycles(1, number + 1)[0] if number else None

    def fault(self, fault_id: int) -> FaultRecord | None:
        return next((each for each in self.faults(1, fault_id + 1) if each.id == fault_id), None)

    def cycle_before(self, fault_id: int) -> int | None:
        """Return the latest cycle that had begun when a fault was raised."""
        raised = select(faults.c.event).filter_by(cell=self._cell, id=queries.clamp(fault_id))
        # Adding 0 keeps SQLite walking back along the key, and off the index of every cycle.
        earlier = (events.c.id <= raised.scalar_subquery()) & (events.c.cycle + 0).is_not(None)
        rows = self._page(select(events.c.cycle).where(earlier), events, 1)
        return rows[0].cycle if rows else None

    def tallies(self) -> list[Tally]:
        """Return the cell's tally, or none if no service has run yet."""
        return Tally.of(self._connection)

    def last_cycle(self) -> int:
        return queries.highest(self._connection, self._cell, cycles.c.id)

    def recording(self, cycle_id: int) -> Recording | None:
        """Return a cycle's recording so far, or None if there is no such cycle."""
        if all(cycle.id != cycle_id for cycle in self.cycles(1, cycle_id + 1)):
            return None
        return read_recording(self._connection, self._cell, cycle_id)

    def _page(
        self, query: queries.Query, table: Table, limit: int | None, before: int | None = None
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        """Page by key, which costs the same at any depth, as an offset would not."""
        query = query.where(table.c.cell == self._cell).order_by(table.c.id.desc())
        if before is not None:
            query = query.where(table.c.id < queries.clamp(before))
        if limit is not None:
            query = query.limit(queries.clamp(limit))
        return self._connection.execute(query).all()


def _comments(connection: Connection, cell: str, ids: list[int]) -> list[_Said]:
    query = select(comments).filter_by(cell=cell).where(_among(comments.c.fault, ids))
    return [
        (row.event, row.fault, CommentRecord(row.at, row.user_name, row.occasion, row.text))
        for row in connection.execute(query)
    ]


def _unshelvings(connection: Connection, cell: str, ids: list[int]) -> list[_Said]:
    query = select(audit).filter_by(cell=cell, action=audit_trail.action_of(Kind.FAULT_UNSHELVED))
    query = query.where(_among(func.json_extract(audit.c.args, "$.fault"), ids))
    return [
        (row.id, row.args["fault"], CommentRecord(row.at, row.user_name, "unshelved", ""))
        for row in connection.execute(query)
    ]


def _among(column: ColumnElement[int], newest_first: list[int]) -> ColumnElement[bool]:
    """An unfiltered list has no gaps, and may have more ids than a statement can take."""
    first, last = newest_first[-1], newest_first[0]
    has_gaps = last - first >= len(newest_first)
    return column.in_(newest_first) if has_gaps else column.between(first, last)


def _fault_record(row: RowMapping, said: list[CommentRecord]) -> FaultRecord:
    findings = tuple(Finding(**finding) for finding in row["findings"])
    typed: dict[str, Any] = {"reaction": Reaction(row["reaction"]), "findings": findings}
    return FaultRecord(**{**row, **typed}, comments=tuple(said))
