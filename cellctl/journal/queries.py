"""What the readers of history share. Order always comes from ids, never from wall times."""

from dataclasses import fields
from typing import Any, TypeAlias

from sqlalchemy import Column, Connection, RowMapping, Select, Table, func, select

from cellctl.journal.records import EventRecord
from cellctl.journal.tables import cells, cycles, events, faults
from cellctl.model.steps.events import Kind
from cellctl.recording.upgrades import current_event

Query: TypeAlias = Select[*tuple[Any, ...]]


def select_fields(table: Table, record: type) -> Query:
    return select(*(table.c[field.name] for field in fields(record)))


EVENTS = select_fields(events, EventRecord).add_columns(events.c.format)  # for `read_events`
CYCLES = select(
    cycles.c.id,
    cycles.c.started_at,
    cycles.c.ended_at,
    cycles.c.duration_ms,
    cycles.c.outcome,
    cycles.c.pruned,
    select(func.count())
    .where(faults.c.cell == cycles.c.cell, faults.c.cycle == cycles.c.id)
    .scalar_subquery()
    .label("faults"),
)


def cell_of(connection: Connection) -> str:
    """Return the journal's cell. Until the first claim there is none, and no history either."""
    return connection.scalar(select(cells.c.name)) or ""


def highest(connection: Connection, cell: str, column: Column[int]) -> int:
    return connection.scalar(select(func.max(column)).where(column.table.c.cell == cell)) or 0


def clamp(number: int) -> int:
    """Bring a number that somebody typed within what the database can compare."""
    return max(0, min(number, 2**63 - 1))


def read_events(connection: Connection, query: Query) -> list[EventRecord]:
    """Run a query that is made from `EVENTS`, and return its events in the current format."""
    return [_event_record(row) for row in connection.execute(query).mappings()]


def _event_record(row: RowMapping) -> EventRecord:
    kept = {name: row[name] for name in EventRecord.__slots__}
    kept.update(kind=Kind(row["kind"]), data=current_event(row["kind"], row["data"], row["format"]))
    return EventRecord(**kept)
