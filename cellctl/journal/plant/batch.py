"""The next stretch of a journal: reading it there, and storing it at the plant."""

from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection, RowMapping, select, tuple_
from sqlalchemy.dialects.postgresql import insert

from cellctl.journal.baselines import baseline_of
from cellctl.journal.derive import store_events
from cellctl.journal.plant.cursor import Cursor
from cellctl.journal.queries import EVENTS, read_events
from cellctl.journal.records import EventRecord
from cellctl.journal.tables import baselines, chunks, cycles, events, runs
from cellctl.model.steps.events import Kind

MAX_EVENTS = 500
MAX_RECORDING_BYTES = 2**20


@dataclass(frozen=True, slots=True, kw_only=True)
class Batch:
    """No event in it is ahead of its recording, so a cycle that has ended at the plant is whole."""

    runs: list[RowMapping]
    events: list[EventRecord]
    starts: dict[int, Any]  # by cycle
    baselines: list[RowMapping]  # that those use, which the plant may have already
    chunks: list[RowMapping]
    recorded: dict[int, dict[str, Any]]  # by cycle: the columns that no event gives
    pruned: str  # the first thing that it lacks because retention took it, if any
    end: Cursor
    more: bool

    def store(self, plant: Connection, cell: str) -> None:
        for table, rows in ((runs, self.runs), (chunks, self.chunks)):
            if rows:
                plant.execute(table.insert(), [{**row, "cell": cell} for row in rows])
        for row in self.baselines:
            plant.execute(insert(baselines).on_conflict_do_nothing(), {**row, "cell": cell})
        store_events(plant, cell, self.events, self.starts)
        for cycle, values in self.recorded.items():
            plant.execute(cycles.update().filter_by(cell=cell, id=cycle).values(values))
        self.end.save(plant, cell)


def read_batch(journal: Connection, cell: str, cursor: Cursor) -> Batch:
    unsent = EVENTS.filter_by(cell=cell).where(events.c.id > cursor.event).order_by(events.c.id)
    found = read_events(journal, unsent.limit(MAX_EVENTS))
    records = found if cursor.may_skip else _up_to_a_hole(found)
    wanted = [cursor.cycle, *_begun(records)]
    pieces, left_out = _chunks_after(journal, cell, cursor, wanted)
    if left_out:
        records = list(takewhile(lambda event: not _ends(event, left_out.cycle), records))
    begun = _begun(records)
    touched = select(cycles).filter_by(cell=cell).where(cycles.c.id.in_([cursor.cycle, *begun]))
    rows = journal.execute(touched).all()
    recorded = {row.id: {"steps": row.steps, "has_gap": row.has_gap} for row in rows}
    lost = [row.id for row in rows if row.pruned and (row.id, row.steps) != cursor.place]
    for number in lost:
        recorded[number]["pruned"] = True
    if left_out:
        recorded[left_out.cycle]["steps"] = left_out.first_step
    cycle = max(begun, default=cursor.cycle)
    run = records[-1].run if records else cursor.run
    more = bool(left_out) or len(records) < len(found) or len(found) == MAX_EVENTS
    last = records[-1].id if records else cursor.event
    new_runs = select(runs).filter_by(cell=cell).where(runs.c.id > cursor.run, runs.c.id <= run)
    used = {baseline_of(row.start) for row in rows if row.id in begun} - {None}
    its_baselines = select(baselines).filter_by(cell=cell).where(baselines.c.cycle.in_(used))
    return Batch(
        runs=list(journal.execute(new_runs).mappings()),
        events=records,
        starts={row.id: row.start for row in rows},
        baselines=list(journal.execute(its_baselines).mappings()),
        chunks=pieces,
        recorded=recorded,
        pruned=_first_pruned(cursor, records, lost),
        end=replace(
            cursor,
            event=last,
            run=run,
            cycle=cycle,
            steps=recorded[cycle]["steps"] if cycle in recorded else cursor.steps,
            may_skip=cursor.may_skip and more,
            skipped=cursor.skipped + last - cursor.event - len(records),
        ),
        more=more,
    )


def _up_to_a_hole(found: list[EventRecord]) -> list[EventRecord]:
    """All before a hole is to arrive, so only the next batch may begin with it."""
    return [event for count, event in enumerate(found) if event.id == found[0].id + count]


def _first_pruned(cursor: Cursor, records: list[EventRecord], lost_cycles: list[int]) -> str:
    if records and records[0].id > cursor.event + 1:
        return f"events {cursor.event + 1} to {records[0].id - 1}"
    return f"the recording of cycle {min(lost_cycles)}" if lost_cycles else ""


def _begun(records: list[EventRecord]) -> list[int]:
    return [event.data["cycle"] for event in records if event.kind is Kind.CYCLE_STARTED]


def _ends(event: EventRecord, cycle: int) -> bool:
    """Tell whether an event is the end of the cycle, or the start of a later one."""
    if event.kind is Kind.CYCLE_ENDED:
        return bool(event.data["cycle"] >= cycle)
    return event.kind is Kind.CYCLE_STARTED and event.data["cycle"] > cycle


def _chunks_after(
    journal: Connection, cell: str, cursor: Cursor, of_cycles: list[int]
) -> tuple[list[RowMapping], Any]:
    """Return as many chunks as fit in a batch, and the row of the first that does not, or None."""
    key = chunks.c.cycle, chunks.c.first_step
    query = select(chunks).filter_by(cell=cell).where(chunks.c.cycle.in_(of_cycles))
    query = query.where(tuple_(*key) >= cursor.place).order_by(*key)
    pieces: list[RowMapping] = []
    size = 0
    with journal.execute(query) as rows:
        for row in rows:
            if size >= MAX_RECORDING_BYTES:
                return pieces, row
            pieces.append(row._mapping)
            size += len(row.data)
    return pieces, None
