"""The tables as the newest migration leaves them. docs/journal.md says how to change one.

Keys begin with the cell's name, so that one database can hold many cells. There are no foreign
keys, so that rows can be copied or pruned a table at a time.
"""

from typing import Any
from uuid import uuid4

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    and_,
    bindparam,
    false,
)

from cellctl.journal.columns import Json, Readable, WallTime

metadata = MetaData(naming_convention={"pk": "pk_%(table_name)s"})


def by_key(table: Table) -> ColumnElement[bool]:
    """Match the row whose key is given as the parameters `of_cell`, `of_id` and so on."""
    return and_(*(column == bindparam(f"of_{column.name}") for column in table.primary_key))


def _of_a_cell(name: str, *items: Column[Any] | Index) -> Table:
    return Table(name, metadata, Column("cell", Readable, primary_key=True), *items)


cells = Table(
    "cells",
    metadata,
    Column("name", Readable, primary_key=True),
    Column("mode", Readable, nullable=False),
    Column("identity", Readable, nullable=False, default=uuid4),  # of the cell's journal
    Column("forwarded", BigInteger),  # in a journal: the last event known to be at the plant
    Column("alive_us", BigInteger),  # in a journal: the latest run's last sign of life, monotonic
)

# At the plant: how far each cell's journal has been copied.
cursors = _of_a_cell(
    "cursors",
    Column("event", BigInteger, nullable=False),
    Column("run", BigInteger, nullable=False),
    Column("cycle", BigInteger, nullable=False),
    Column("steps", BigInteger, nullable=False),  # of that cycle
    Column("may_skip", Boolean, nullable=False),  # over pruned events, until it has caught up
    Column("skipped", BigInteger, nullable=False),
)

# Not keyed by cell: users are added before a journal has one, and belong to that file alone.
users = Table(
    "users",
    metadata,
    Column("name", Readable, primary_key=True),
    Column("role", Readable, nullable=False),
    Column("password_hash", Readable, nullable=False),
)

runs = _of_a_cell(
    "runs",
    Column("id", BigInteger, primary_key=True),
    Column("engine_version", Readable, nullable=False),
    Column("map_path", Json, nullable=False),
    Column("map_text", Json, nullable=False),
    Column("program", Json, nullable=False),
    Column("program_text", Json, nullable=False),
    Column("has_gripper", Boolean, nullable=False, server_default=false()),
    # The last `cells.alive_us` of the run before. It is here because a run is forwarded only once.
    Column("previous_alive_us", BigInteger),
)

events = _of_a_cell(
    "events",
    Column("id", BigInteger, primary_key=True),
    Column("run", BigInteger, nullable=False),
    Column("cycle", BigInteger),
    Column("at", WallTime, nullable=False),
    Column("monotonic_us", BigInteger, nullable=False),  # comparable within one run only
    Column("kind", Readable, nullable=False),
    Column("data", Json, nullable=False),
    Column("format", Integer, nullable=False, server_default="1"),  # of the data; see recording/
    Index("ix_events_cycle", "cell", "cycle", "id"),
)

faults = _of_a_cell(
    "faults",
    Column("id", BigInteger, primary_key=True),
    Column("event", BigInteger, nullable=False),  # the one that raised it
    Column("cycle", BigInteger),
    Column("code", Readable, nullable=False),
    Column("reaction", Readable, nullable=False),
    Column("message", Readable, nullable=False),
    Column("step", Readable, nullable=False),
    Column("findings", Json, nullable=False),
    Column("expected", Readable, nullable=False),
    Column("observed", Readable, nullable=False),
    Column("remedy", Readable, nullable=False),
    Column("detail", Readable, nullable=False),
    Column("first_out", Boolean, nullable=False),
    Column("raised_at", WallTime, nullable=False),
    Column("cleared_at", WallTime),
    Column("acknowledged_at", WallTime),
    Column("acknowledged_by", Readable),
    Column("comment", Readable),
    Column("closed_at", WallTime),
    Index("ix_faults_cycle", "cell", "cycle"),
)

comments = _of_a_cell(
    "comments",
    Column("fault", BigInteger, primary_key=True),
    Column("event", BigInteger, primary_key=True),
    Column("at", WallTime, nullable=False),
    Column("user_name", Readable, nullable=False),  # `user` is a reserved word in PostgreSQL
    Column("occasion", Readable, nullable=False),
    Column("text", Readable, nullable=False),
)

audit = _of_a_cell(
    "audit",
    Column("id", BigInteger, primary_key=True),  # of its event
    Column("at", WallTime, nullable=False),
    Column("cycle", BigInteger),
    Column("user_name", Readable, nullable=False),
    Column("action", Readable, nullable=False),
    Column("args", Json, nullable=False),
    Column("refusal", Readable),
    Index("ix_audit_action", "cell", "action", "id"),
)

cycles = _of_a_cell(
    "cycles",
    Column("id", BigInteger, primary_key=True),
    Column("run", BigInteger, nullable=False),
    Column("started_at", WallTime, nullable=False),
    Column("started_us", BigInteger, nullable=False),
    Column("ended_at", WallTime),
    Column("duration_ms", BigInteger),
    Column("outcome", Readable),
    Column("steps", BigInteger, nullable=False),  # in its chunks, so that a lost last one shows
    Column("has_gap", Boolean, nullable=False),
    Column("start", Json, nullable=False),  # its differences from a baseline
    Column("pruned", Boolean, nullable=False, server_default=false()),
    Index("ix_cycles_started", "cell", "started_at", "id"),
)

baselines = _of_a_cell(
    "baselines",
    Column("cycle", BigInteger, primary_key=True),  # the first that uses it
    Column("state", LargeBinary, nullable=False),
)

# Retention has finished with every cycle up to `through`: each is pruned, or kept for good.
pruning = _of_a_cell("pruning", Column("through", BigInteger, nullable=False))

chunks = _of_a_cell(
    "chunks",
    Column("cycle", BigInteger, primary_key=True),
    Column("first_step", BigInteger, primary_key=True),  # counted from 0 in each cycle
    Column("data", LargeBinary, nullable=False),
)

custody = _of_a_cell(
    "custody",
    Column("part", BigInteger, primary_key=True),
    Column("event", BigInteger, nullable=False),  # the latest about this part
    Column("owner", Readable),
    Column("condition", Readable, nullable=False),
    Column("uncertain", Boolean, nullable=False),
    Column("toward", Readable),
    Column("reason", Readable, nullable=False),
    Column("changed_at", WallTime, nullable=False),
    Column("change", Readable, nullable=False, server_default=""),  # empty before revision 0004
    Column("recipe", Readable, nullable=False, server_default=""),
    Column("batch", BigInteger, nullable=False, server_default="0"),
    Column("data_names", Json, nullable=False, server_default="[]"),  # an export's columns
    Column("facts", Json, nullable=False, server_default="{}"),  # the part's other fields, if set
)

serials = _of_a_cell(
    "serials",
    Column("serial", Readable, primary_key=True),
    Column("part", BigInteger, primary_key=True),
    Column("event", BigInteger, nullable=False),  # the one that gave it to the part
)

memory = _of_a_cell(
    "memory",
    Column("key", Json, primary_key=True),
    Column("value", Json, nullable=False),
)

kept = _of_a_cell(
    "kept",
    Column("key", Json, primary_key=True),
    Column("value", Json, nullable=False),
)

# What reports are made from; see tally/. Times count from the Unix epoch, to be easy to divide.

tallies = _of_a_cell(
    "tallies",
    Column("start_s", BigInteger, primary_key=True),
    Column("sums", Json, nullable=False),
)

lulls = _of_a_cell(
    "lulls",
    Column("event", BigInteger, primary_key=True),  # the next after it
    Column("from_us", BigInteger, nullable=False),
    Column("to_us", BigInteger, nullable=False),
    Column("activity", Readable, primary_key=True),
    Column("fault", Json, nullable=False),
    Column("recipe", Readable, nullable=False, server_default=""),
)

rejects = _of_a_cell(
    "rejects",
    Column("part", BigInteger, primary_key=True),
    Column("cycle", BigInteger),  # the latest that had begun when the part left
    Column("at", WallTime, nullable=False),
)

wear = _of_a_cell(
    "wear",
    Column("block", BigInteger, primary_key=True),
    Column("ended_s", BigInteger, nullable=False),
    Column("strokes_ms", Json, nullable=False),
    Column("bounces", Json, nullable=False),
)

part_histories = _of_a_cell(
    "part_histories",
    Column("part", BigInteger, primary_key=True),
    Column("history", LargeBinary, nullable=False),
)

tally_progress = _of_a_cell("tally_progress", Column("progress", Json, nullable=False))
