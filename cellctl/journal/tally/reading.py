"""Reading one cell's tally. Nothing here needs an event, so it all works after pruning."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from cellctl.journal.queries import clamp, highest
from cellctl.journal.tables import cells, comments, cycles, faults, lulls, runs, tallies, wear
from cellctl.journal.tally.lulls import Lull, machine_activities
from cellctl.journal.tally.parts import read_lines
from cellctl.journal.tally.progress import Progress
from cellctl.journal.tally.standing import Activity
from cellctl.journal.tally.sums import BUCKET_S, Sums
from cellctl.journal.tracing.register import Register
from cellctl.model.parts.part import EXCEPTION_ROUTE


class RunCycles(NamedTuple):
    """The cycles that one run completed in a period, and when the first and the last ended."""

    run: int
    completed: int
    first_s: float
    last_s: float


class WearBlock(NamedTuple):
    ended_s: int
    strokes_ms: dict[str, int]  # medians, by action, a space and jaws
    bounces: dict[str, int]  # by input


class PartEntry(NamedTuple):
    event: int
    at_ms: int
    cycle: int | None
    kind: str  # custody, proof, fault or comment
    data: dict[str, Any]


_FIELDS = {
    "custody": ("owner", "toward", "condition", "uncertain", "reason", "operations", "begun"),
    "proof": ("proof", "result", "reason"),
}


def _named(kind: str, values: list[Any]) -> dict[str, Any]:
    unworked = {"operations": [], "begun": ""} if kind == "custody" else {}
    return unworked | dict(zip(_FIELDS[kind], values, strict=False))


class Tally:
    """Good for the length of one transaction. Times count from the Unix epoch."""

    def __init__(self, connection: Connection, cell: str, mode: str) -> None:
        self._connection = connection
        self._progress = Progress.load(connection, cell)
        self.cell = cell
        self.mode = mode
        self.register = Register(connection, cell)

    @classmethod
    def of(cls, connection: Connection, cell: str | None = None) -> list["Tally"]:
        """Return the tallies of one cell, or else of every cell in the database."""
        query = select(cells.c.name, cells.c.mode)
        rows = connection.execute(query if cell is None else query.filter_by(name=cell)).all()
        return [cls(connection, name, mode) for name, mode in sorted(map(tuple, rows))]

    def latest_map(self) -> tuple[str, str] | None:
        """Return the text and the path of the map that the latest run used."""
        return self.map_of(highest(self._connection, self.cell, runs.c.id))

    def map_of(self, run: int) -> tuple[str, str] | None:
        """Return the text and the path of the map that a run used."""
        query = select(runs.c.map_text, runs.c.map_path).filter_by(cell=self.cell, id=run)
        row = self._connection.execute(query).first()
        return None if row is None else (row.map_text, row.map_path)

    def cycles_by_run(self, from_s: int, to_s: int) -> list[RunCycles]:
        """This goes by the wall clock, which may differ from the tally's by `CLOCK_JITTER_S`."""
        ended = cycles.c.ended_at
        since, until = (datetime.fromtimestamp(each, UTC) for each in (from_s, to_s))
        query = select(cycles.c.run, func.count(), func.min(ended), func.max(ended))
        query = query.filter_by(cell=self.cell, outcome="completed").group_by(cycles.c.run)
        rows = self._connection.execute(query.where(ended >= since, ended < until))
        return [
            RunCycles(run, n, first.timestamp(), last.timestamp()) for run, n, first, last in rows
        ]

    def open_lull(self, now_us: int | None = None) -> Lull | None:
        """Return the time since the last event. It has a length only given the service's clock."""
        progress = self._progress
        if not progress.run:
            return None
        activity, time_us = progress.standing.activity, 0
        if now_us is not None and progress.run == highest(self._connection, self.cell, runs.c.id):
            time_us = max(0, now_us - progress.monotonic_us)
        fault = progress.standing.culprit if activity is Activity.FAULTED else None
        return Lull(progress.at_us, progress.at_us + time_us, activity, fault, progress.recipe)

    def of_machines(self, open_lull: Lull) -> list[Lull]:
        """Return what the machines have done since the last event."""
        activities = machine_activities(self._progress.standing)
        return [open_lull._replace(activity=each, fault=None) for each in activities]

    def extent_s(self) -> tuple[int, int] | None:
        """Return two times between which everything lies but the open lull."""
        times = [int(bucket) for bucket in self._progress.pending]
        for bound in func.min, func.max:
            for column, per_s in (tallies.c.start_s, 1), (lulls.c.from_us, 10**6):
                query = select(bound(column)).filter_by(cell=self.cell)
                if (time := self._connection.scalar(query)) is not None:
                    times.append(time // per_s)
        if not self._progress.run:
            return None
        times.append(self._progress.at_us // 10**6)
        last_s = max(*times, highest(self._connection, self.cell, lulls.c.to_us) // 10**6)
        return min(times) // BUCKET_S * BUCKET_S, (last_s // BUCKET_S + 1) * BUCKET_S

    def buckets(self, from_s: int, to_s: int) -> Iterator[tuple[int, Sums]]:
        """Yield the start and sums of each bucket in a period. A start may come twice."""
        query = select(tallies.c.start_s, tallies.c.sums).filter_by(cell=self.cell)
        query = query.where(tallies.c.start_s >= from_s, tallies.c.start_s < to_s)
        for row in self._connection.execute(query):
            yield row.start_s, row.sums
        for bucket, sums in self._progress.pending.items():
            if from_s <= int(bucket) < to_s:
                yield int(bucket), sums

    def lulls(self, from_s: int, to_s: int) -> list[Lull]:
        query = select(*(lulls.c[name] for name in Lull._fields)).filter_by(cell=self.cell)
        query = query.where(lulls.c.to_us > from_s * 10**6, lulls.c.from_us < to_s * 10**6)
        return [Lull(*row) for row in self._connection.execute(query)]

    def wear(self, from_s: int, to_s: int, *, spread: int, latest: int) -> list[WearBlock]:
        """Return the latest blocks of a period, after about `spread` more from all through it."""
        mine = wear.c.cell == self.cell
        within = select(wear.c.block).where(mine, wear.c.ended_s >= from_s, wear.c.ended_s < to_s)
        first = self._connection.scalar(within.order_by(wear.c.block).limit(1))
        last = self._connection.scalar(within.order_by(wear.c.block.desc()).limit(1))
        if first is None or last is None:
            return []
        recent = range(max(first, last - latest + 1), last + 1)
        earlier = range(first, recent.start, max(1, -((first - recent.start) // spread)))
        query = select(*(wear.c[name] for name in WearBlock._fields)).order_by(wear.c.block)
        rows = self._connection.execute(query.where(mine, wear.c.block.in_([*earlier, *recent])))
        return [WearBlock(*row) for row in rows]

    def part(self, part: int) -> list[PartEntry]:
        """Return what happened to a part, the faults raised during its stay, and their comments."""
        lines = read_lines(self._connection, self.cell, clamp(part))
        entries = [
            PartEntry(event, at_ms, cycle, kind, _named(kind, values))
            for event, at_ms, cycle, kind, *values in lines
        ]
        if not entries:
            return []
        query = select(faults).filter_by(cell=self.cell).where(faults.c.event > entries[0].event)
        if entries[-1].data.get("owner", "") in (None, EXCEPTION_ROUTE):
            query = query.where(faults.c.event < entries[-1].event)
        query = query.where(faults.c.reaction != "warn")
        for row in self._connection.execute(query):
            names = ("id", "code", "message", "acknowledged_by", "comment")
            data = {name: getattr(row, name) for name in names}
            data["signals"] = [finding["signal"] for finding in row.findings]
            at_ms = int(row.raised_at.timestamp() * 1000)
            entries.append(PartEntry(row.event, at_ms, row.cycle, "fault", data))
        # What was said on acknowledging is in the fault's own row.
        said = (
            select(comments)
            .filter_by(cell=self.cell)
            .where(comments.c.occasion != "acknowledged", comments.c.text != "")
        )
        of_these = comments.c.fault.in_(query.with_only_columns(faults.c.id))
        for row in self._connection.execute(said.where(of_these)):
            data = {"fault": row.fault, "user": row.user_name, "comment": row.text}
            entries.append(
                PartEntry(row.event, int(row.at.timestamp() * 1000), None, "comment", data)
            )
        return sorted(entries, key=lambda entry: entry.event)
