"""What the audit trail works out: what a restart ended, and which cycle carried out a command."""

from bisect import bisect_left
from typing import Any

from sqlalchemy import Connection, func, select

from cellctl.journal.queries import highest
from cellctl.journal.records import AuditRecord, EventRecord
from cellctl.journal.tables import audit, by_key, cycles, events
from cellctl.model.steps.events import Kind

RESTART = "event:restart"  # its action in the audit trail
_MANUAL = ("move", "grip", "release", "set_output", "run_cycle")
RECOVERIES = ("carry_on", "reject", "open_jaws", "clear_jaws")
RUN_AS_CYCLES = (*_MANUAL, *RECOVERIES)  # each is accepted first, and may then be cut short
_STARTING = (*RUN_AS_CYCLES, "start", "step")

_BEGAN = select(cycles.c.run, cycles.c.started_us).where(by_key(cycles))


def action_of(kind: Kind) -> str:
    """The prefix keeps the event `mode` apart from the command `mode`."""
    return f"event:{kind}"


def ended_by_restart(
    connection: Connection, cell: str, event: EventRecord
) -> dict[str, Any] | None:
    """Return what the run before left unfinished, if this event is the first of a later run."""
    interrupted = event.kind is Kind.CYCLE_ENDED and event.data["outcome"] == "interrupted"
    if not (interrupted or (event.kind is Kind.STATE and event.data["state"] == "stopped")):
        return None  # a run begins with one of those two
    earlier = select(events.c.run).where(events.c.cell == cell, events.c.id < event.id)
    run = connection.scalar(earlier.order_by(events.c.id.desc()).limit(1))
    if run is None or run == event.run:
        return None
    ended = _left_by(connection, cell, run)
    return ended | {"cycle": event.data["cycle"]} if interrupted else ended


def _left_by(connection: Connection, cell: str, run: int) -> dict[str, Any]:
    """A run starts in Production mode with no forces, so only its own entries count."""
    forced, unforced, mode = map(action_of, (Kind.FORCED, Kind.UNFORCED, Kind.MODE))
    same = (events.c.cell == audit.c.cell) & (events.c.id == audit.c.id)
    entries = select(audit.c.id, audit.c.action, audit.c.args).join_from(audit, events, same)
    entries = entries.where(
        audit.c.cell == cell,
        audit.c.action.in_((forced, unforced, mode, "shutdown")),
        events.c.run == run,
    )
    forces: set[str] = set()
    left: dict[str, Any] = {"shut_down": False, "manual": False, "dry": False}
    for _, action, args in sorted(connection.execute(entries), key=lambda row: row.id):
        if action == forced:
            forces.add(args["signal"])
        elif action == unforced:
            forces.discard(args["signal"])
        elif action == mode:
            left.update(manual=args["mode"] == "manual", dry=args["dry"])
        else:
            left["shut_down"] = True
    return left | {"forces": sorted(forces)}


def cycle_of(connection: Connection, cell: str, command: AuditRecord) -> int | None:
    """Return the cycle that an accepted command began or resumed, or None if none began.

    It is found by monotonic time, since retention deletes a cycle's events but not its row.
    """
    number = command.cycle if command.action == "run_cycle" else None
    return number or _begun_by(connection, cell, command.id)


def _begun_by(connection: Connection, cell: str, command: int) -> int | None:
    def time_of(event: int | None) -> tuple[int, ...]:
        query = select(events.c.run, events.c.monotonic_us).filter_by(cell=cell, id=event)
        return tuple(connection.execute(query).first() or ())

    def start_of(cycle: int) -> tuple[int, ...]:
        return tuple(connection.execute(_BEGAN, {"of_cell": cell, "of_id": cycle}).first() or ())

    given = time_of(command)
    numbers = range(1, highest(connection, cell, cycles.c.id) + 1)
    number = 1 + bisect_left(numbers, given, key=start_of)
    if not (began := start_of(number)) or began[:1] != given[:1]:
        return None
    # If it was stopped before its cycle began, the next cycle is a later command's.
    later = select(func.min(audit.c.id)).where(
        audit.c.cell == cell,
        audit.c.id > command,
        audit.c.action.in_(_STARTING),
        audit.c.refusal.is_(None),
    )
    following = time_of(connection.scalar(later))
    return None if following and following <= began else number
