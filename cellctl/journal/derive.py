"""How each event changes the tables that are derived from the log.

A journal and the plant database both derive with this, from stored events alone and in batches
that end anywhere. So whatever a later event needs must be in a table, never in the process.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table, bindparam, select

from cellctl.journal import audit_trail
from cellctl.journal.records import EventRecord
from cellctl.journal.tables import (
    audit,
    by_key,
    comments,
    custody,
    cycles,
    events,
    faults,
    kept,
    memory,
)
from cellctl.journal.tally import TallyKeeper
from cellctl.journal.tracing.serials import note_serial
from cellctl.model.faults import Fault
from cellctl.model.steps.events import Kind
from cellctl.recording.upgrades import FORMAT

_OCCASIONS = {
    Kind.FAULT_ACKNOWLEDGED: "acknowledged",
    Kind.FAULT_COMMENTED: "commented",
    Kind.FAULT_SHELVED: "shelved",
}
_AUDITED = {*_OCCASIONS, Kind.COMMAND, Kind.FAULT_UNSHELVED, Kind.FORCED, Kind.UNFORCED, Kind.MODE}
# The keys of a custody event that have a column of their own.
_COPIED = ("owner", "condition", "uncertain", "toward", "reason", "change", "recipe", "batch")

# Built once: a grip waits for its commit, and building a statement takes longer than running it.
_INSERT = {t: t.insert() for t in (audit, comments, custody, cycles, events, faults, kept, memory)}
_UPDATE = {table: table.update().where(by_key(table)) for table in (cycles, faults)}
_DELETE = {table: table.delete().where(by_key(table)) for table in (custody, kept, memory)}
_STARTED = select(cycles.c.started_us).where(by_key(cycles), cycles.c.run == bindparam("of_run"))


def store_events(
    connection: Connection, cell: str, records: Sequence[EventRecord], starts: Mapping[int, Any]
) -> None:
    """Log events and derive from them. `starts` has the start column of each cycle they begin."""
    if not records:
        return
    deriver, tally = Deriver(connection, cell, starts), TallyKeeper(connection, cell)
    names, shared = EventRecord.__slots__, {"cell": cell, "format": FORMAT}
    rows = [shared | {name: getattr(each, name) for name in names} for each in records]
    connection.execute(_INSERT[events], rows)  # first, since a restart looks back at them
    for event in records:
        deriver.apply(event)
        tally.take(event)
    tally.save()


class Deriver:
    """Applies one cell's events in order, inside one transaction."""

    def __init__(self, connection: Connection, cell: str, starts: Mapping[int, Any]) -> None:
        self._connection = connection
        self._cell = cell
        self._starts = starts

    def apply(self, event: EventRecord) -> None:
        self._follow(event)
        if event.kind in _OCCASIONS:
            self._comment(event)
        if event.kind in _AUDITED:
            self._audit(event)
        elif ended := audit_trail.ended_by_restart(self._connection, self._cell, event):
            entry = {"user_name": "", "action": audit_trail.RESTART, "args": ended}
            self._insert(audit, id=event.id, at=event.at, **entry)

    def _follow(self, event: EventRecord) -> None:
        data, at = event.data, event.at
        match event.kind:
            case Kind.FAULT_RAISED:
                self._raise_fault(event)
            case Kind.FAULT_CLEARED:
                self._update(faults, data["fault"], cleared_at=at)
            case Kind.FAULT_RETURNED:
                self._update(faults, data["fault"], cleared_at=None)
            case Kind.FAULT_ACKNOWLEDGED:
                who = {"acknowledged_by": data["user"], "comment": data.get("comment")}
                self._update(faults, data["fault"], acknowledged_at=at, **who)
            case Kind.FAULT_CLOSED:
                self._update(faults, data["fault"], closed_at=at)
            case Kind.CYCLE_STARTED:
                self._start_cycle(event)
            case Kind.CYCLE_ENDED:
                self._end_cycle(event)
            case Kind.CUSTODY:
                self._place_part(event)
            case Kind.MEMORY | Kind.KEPT:
                self._remember(kept if event.kind is Kind.KEPT else memory, data)

    def _raise_fault(self, event: EventRecord) -> None:
        fault = Fault.from_json(event.data)
        self._insert(
            faults,
            id=fault.id,
            event=event.id,
            cycle=event.cycle,
            code=fault.code,
            reaction=fault.reaction,
            message=fault.message,
            step=fault.step,
            findings=event.data["findings"],
            expected=_summary((each.source, each.expected) for each in fault.findings),
            observed=_summary((each.source, each.observed) for each in fault.findings),
            remedy=fault.remedy,
            detail=fault.detail,
            first_out=fault.first_out,
            raised_at=event.at,
        )

    def _comment(self, event: EventRecord) -> None:
        text = event.data.get("comment") or ""
        # The fault's own row says who acknowledged it, but nothing else says who shelved it.
        if text or event.kind is Kind.FAULT_SHELVED:
            self._insert(
                comments,
                fault=event.data["fault"],
                event=event.id,
                at=event.at,
                user_name=event.data["user"],
                occasion=_OCCASIONS[event.kind],
                text=text,
            )

    def _audit(self, event: EventRecord) -> None:
        data = dict(event.data)
        user = data.pop("user", "")
        if event.kind is Kind.COMMAND:
            what = {"action": data["name"], "args": data["args"], "refusal": data["refusal"]}
        else:
            what = {"action": audit_trail.action_of(event.kind), "args": data}
        self._insert(audit, id=event.id, at=event.at, cycle=event.cycle, user_name=user, **what)

    def _start_cycle(self, event: EventRecord) -> None:
        cycle = event.data["cycle"]
        self._insert(
            cycles,
            id=cycle,
            run=event.run,
            started_at=event.at,
            started_us=event.monotonic_us,
            steps=0,
            has_gap=False,
            start=self._starts[cycle],
        )

    def _end_cycle(self, event: EventRecord) -> None:
        cycle, outcome = event.data["cycle"], event.data["outcome"]
        # The monotonic clock of an earlier run has another origin, so gives no duration.
        key = {"of_cell": self._cell, "of_id": cycle, "of_run": event.run}
        started_us = self._connection.scalar(_STARTED, key)
        duration_ms = (
            None if started_us is None else round((event.monotonic_us - started_us) / 1000)
        )
        self._update(cycles, cycle, ended_at=event.at, outcome=outcome, duration_ms=duration_ms)

    def _place_part(self, event: EventRecord) -> None:
        rest: dict[str, Any] = {"recipe": "", "batch": 0} | event.data
        part, state = rest.pop("id"), {name: rest.pop(name) for name in _COPIED}
        state["facts"] = {name: value for name, value in rest.items() if value}
        state["data_names"] = [name for name, _ in rest.get("readings", ())]
        self._delete(custody, of_part=part)
        self._insert(custody, part=part, event=event.id, changed_at=event.at, **state)
        if serial := rest.get("serial"):
            note_serial(self._connection, self._cell, part, serial, event.id)

    def _remember(self, table: Table, data: dict[str, Any]) -> None:
        self._delete(table, of_key=data["key"])
        if "value" in data:
            self._insert(table, key=data["key"], value=data["value"])

    def _insert(self, table: Table, **values: Any) -> None:
        self._connection.execute(_INSERT[table], {"cell": self._cell, **values})

    def _update(self, table: Table, row_id: int, **values: Any) -> None:
        self._connection.execute(_UPDATE[table], {"of_cell": self._cell, "of_id": row_id} | values)

    def _delete(self, table: Table, **key: object) -> None:
        self._connection.execute(_DELETE[table], {"of_cell": self._cell, **key})


def _summary(findings: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{source}: {value}" if source else value for source, value in findings)
