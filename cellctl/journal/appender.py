"""Adding the steps of one run to the journal, each exactly once."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from typing import Any, TypeAlias

from sqlalchemy import BindParameter, Connection, bindparam, func, select

from cellctl.journal.baselines import Baseline, store_start
from cellctl.journal.derive import store_events
from cellctl.journal.queries import highest
from cellctl.journal.recordings import pack
from cellctl.journal.records import EventRecord
from cellctl.journal.tables import by_key, cells, chunks, cycles, events, runs
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Step
from cellctl.recording import Run

Entry: TypeAlias = tuple[Step, datetime]

# Built once: a grip waits for its commit, and building a statement takes longer than running it.
_CELL: BindParameter[str] = bindparam("of_cell")
_LATEST_FIRST = select(cycles.c.steps).where(cycles.c.cell == _CELL).order_by(cycles.c.id.desc())
_END = select(
    select(func.max(events.c.id)).where(events.c.cell == _CELL).scalar_subquery(),
    _LATEST_FIRST.limit(1).scalar_subquery(),
)
_STEPS = select(cycles.c.steps).where(by_key(cycles))
_SET_STEPS = cycles.update().where(by_key(cycles)).values(steps=bindparam("count"))
_ADD_CHUNK = chunks.insert()


def add_run(connection: Connection, cell: str, run: Run) -> int:
    run_id = highest(connection, cell, runs.c.id) + 1
    before = {"previous_alive_us": connection.scalar(select(cells.c.alive_us))}
    connection.execute(runs.insert(), {"cell": cell, "id": run_id, **asdict(run), **before})
    connection.execute(cells.update().values(alive_us=None))
    return run_id


class Appender:
    """A commit that reports an error may have gone through, so a retry must find out.

    It went through if the end of the journal has moved since, as nobody else appends. Steps are
    recognised by identity: they have no number, and two in a row can be equal.
    """

    def __init__(self, cell: str, run: int) -> None:
        self._cell = cell
        self._run = run
        self._attempted: list[Step] = []
        self._end_before_attempt: object = None
        self._stored: list[Step] = []  # the latest attempt that is known to have gone through
        self._baseline: Baseline | None = None  # the latest that is known to be on disk
        self._attempted_baseline: Baseline | None = None

    def append(
        self, connection: Connection, entries: Sequence[Entry], gaps: Collection[int]
    ) -> None:
        entries = self._not_yet_stored(connection, entries)
        self._log_events(connection, entries)
        for cycle, steps in groupby((step for step, _ in entries), lambda step: step.cycle):
            if cycle is not None:
                self._record(connection, cycle, list(steps))
        for cycle in gaps:
            row = cycles.update().filter_by(cell=self._cell, id=cycle)
            connection.execute(row.values(has_gap=True))

    def _not_yet_stored(self, connection: Connection, entries: Sequence[Entry]) -> list[Entry]:
        end = self._end(connection)
        if end != self._end_before_attempt:
            self._stored, self._baseline = self._attempted, self._attempted_baseline
        self._attempted_baseline = self._baseline
        self._attempted, self._end_before_attempt = [step for step, _ in entries], end
        stored = {id(step) for step in self._stored}
        return [(step, at) for step, at in entries if id(step) not in stored]

    def _end(self, connection: Connection) -> object:
        """Return something that changes with every event and every recorded step."""
        return tuple(connection.execute(_END, {"of_cell": self._cell}).one())

    def _log_events(self, connection: Connection, entries: Sequence[Entry]) -> None:
        records, starts = [], {}
        for step, at in entries:
            for event in step.events:
                when: dict[str, Any] = {
                    "cycle": step.cycle,
                    "at": at,
                    "monotonic_us": step.frame.now_us,
                }
                records.append(EventRecord(**event._asdict() | when, run=self._run))
                if event.kind is Kind.CYCLE_STARTED:
                    cycle = event.data["cycle"]
                    starts[cycle] = self._store_start(connection, cycle, step)
        store_events(connection, self._cell, records, starts)

    def _store_start(self, connection: Connection, cycle: int, step: Step) -> object:
        assert step.start is not None  # a cycle's first step has it
        row, self._attempted_baseline = store_start(
            connection, self._cell, cycle, step.start, self._attempted_baseline
        )
        return row

    def _record(self, connection: Connection, cycle: int, steps: Sequence[Step]) -> None:
        key = {"of_cell": self._cell, "of_id": cycle}
        count = connection.execute(_STEPS, key).scalar_one()
        chunk = {"cell": self._cell, "cycle": cycle, "first_step": count, "data": pack(steps)}
        connection.execute(_ADD_CHUNK, chunk)
        connection.execute(_SET_STEPS, key | {"count": count + len(steps)})
