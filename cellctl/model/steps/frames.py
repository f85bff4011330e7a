"""What goes into one step of the engine and what comes out. Times are monotonic microseconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from cellctl.model.parts.part import Duplicate
from cellctl.model.signals import Reading, SignalState, Value
from cellctl.model.steps.calls import Call, CallResult
from cellctl.model.steps.events import Event
from cellctl.model.steps.start import CycleStart


class Write(NamedTuple):
    id: int  # 0 for a heartbeat, whose outcome nobody waits for
    signal: str
    raw: Value


class Outcome(StrEnum):
    DONE = "done"  # the device confirmed it
    UNSENT = "unsent"  # it never left this machine
    REJECTED = "rejected"  # the device, or the driver on its behalf, said no
    WITHHELD = "withheld"  # a shadow run sends nothing, and carries on as if it had
    UNKNOWN = "unknown"  # it was sent, and no valid answer came


class WriteResult(NamedTuple):
    id: int
    outcome: Outcome
    problem: str = ""


class SentCommand(NamedTuple):
    """A command as it is recorded. `model/commands.py` has what each name takes."""

    id: int  # matches the Reply
    name: str
    user: str
    args: dict[str, Any]


class Reply(NamedTuple):
    id: int
    refusal: str | None


class Notice(NamedTuple):
    """Something that the service wants people warned of, for as long as it lasts."""

    code: str  # of a catalogue entry whose reaction is `warn`
    subject: str
    source: str  # these three make its finding
    expected: str
    observed: str


# Neither class is frozen, since that would triple the cost of making one on every step.
@dataclass(slots=True)
class Frame:
    now_us: int
    # For each device, when its latest completed read was *sent*.
    fresh_as_of: Mapping[str, int] = field(default_factory=dict)
    readings: dict[str, Reading] = field(default_factory=dict)  # only those that changed
    down: Mapping[str, str] = field(default_factory=dict)  # links that are down now, and why
    commands: list[SentCommand] = field(default_factory=list)
    results: list[WriteResult] = field(default_factory=list)
    logged: int = 0  # the id of the last event that is on disk
    journal_problem: str = ""
    duplicates: list[Duplicate] = field(default_factory=list)  # in the events just logged
    notices: Sequence[Notice] = ()  # all that stand now
    answers: list[CallResult] = field(default_factory=list)
    listening: bool = False  # for another service's heartbeat, on a link that has just come up
    rival: str = ""  # a heartbeat that something else is writing
    # In a recording: how signals stood before this frame, if the steps that changed them were
    # left out.
    skipped: Mapping[str, SignalState] = field(default_factory=dict)


class CheckMade(NamedTuple):
    verb: str  # ensure, check, wait, watching and so on; or the map's key, such as access
    form: str  # on(door_open) & off(in_cycle), which has no labels, limits or other wording


class Consulted(NamedTuple):
    """All that one step's logic looked at, and what it found."""

    found: list[object]
    signals: list[tuple[str, ...]]  # of each check that it judged


# For drawing only: by signal, times and raw values from steps that a recording leaves out.
Trend: TypeAlias = Mapping[str, Sequence[tuple[int, Value | None]]]


@dataclass(slots=True)
class Step:
    """One frame, and everything that the engine made of it."""

    frame: Frame
    writes: Sequence[Write] = ()
    events: Sequence[Event] = ()
    replies: Sequence[Reply] = ()
    cycle: int | None = None  # the cycle whose recording this step belongs to
    start: CycleStart | None = None  # on a cycle's first step: the state before the frame
    deadline_us: int | None = None  # step again by then, even if nothing happens
    # Step again when a read of this device, sent after this time, has come back.
    awaited_reads: Mapping[str, int] = field(default_factory=dict)
    awaited_event: int | None = None  # step again when this event is on disk
    calls: Sequence[Call] = ()
    checks: Sequence[CheckMade] = ()
    # These two tell a recorder whether the step only repeated an earlier one.
    consulted: Consulted | None = None
    changed: Mapping[str, SignalState] = field(default_factory=dict)  # as they stand after it
    trend: Trend | None = None  # added by the recorder

    @property
    def wake_us(self) -> int | None:
        """The earliest time from which the engine wants another step, with or without news."""
        if self.awaited_event is not None:
            return self.frame.now_us
        if not self.awaited_reads:
            return self.deadline_us
        read_us = min(self.awaited_reads.values())
        return read_us if self.deadline_us is None else min(read_us, self.deadline_us)
