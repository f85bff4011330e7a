"""What goes into one step of the engine and what comes out. Times are monotonic microseconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from itertools import starmap
from typing import Any, NamedTuple

from cellctl.model.calls import Call, CallResult
from cellctl.model.events import Event
from cellctl.model.signals import Reading, Value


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


class Command(NamedTuple):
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
    readings: Mapping[str, Reading] = field(default_factory=dict)  # only those that changed
    down: Mapping[str, str] = field(default_factory=dict)  # links that are down now, and why
    commands: Sequence[Command] = ()
    results: Sequence[WriteResult] = ()
    logged: int = 0  # the id of the last event that is on disk
    journal_problem: str = ""
    notices: Sequence[Notice] = ()  # all that stand now
    answers: Sequence[CallResult] = ()

    def to_json(self) -> dict[str, Any]:
        """Return the stored form, which leaves out what is empty. Journals keep it: only add."""
        stored: dict[str, Any] = {"now_us": self.now_us}
        for key in _OPTIONAL:
            if value := getattr(self, key):
                stored[key] = value
        if self.readings:
            stored["readings"] = {name: list(reading) for name, reading in self.readings.items()}
        for key in stored.keys() & _ROWS:
            stored[key] = list(map(list, stored[key]))
        return stored

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Frame":
        frame = cls(data["now_us"], data.get("fresh_as_of", {}), {}, data.get("down", {}))
        frame.logged, frame.journal_problem = data.get("logged", 0), data.get("journal_problem", "")
        if "readings" in data:
            frame.readings = {name: Reading(*each) for name, each in data["readings"].items()}
        if "results" in data:
            frame.results = [WriteResult(n, _OUTCOMES[how], why) for n, how, why in data["results"]]
        if "commands" in data:
            frame.commands = list(starmap(Command, data["commands"]))
        if "notices" in data:
            frame.notices = list(starmap(Notice, data["notices"]))
        if "answers" in data:
            frame.answers = list(starmap(CallResult, data["answers"]))
        return frame


_OPTIONAL = [each.name for each in fields(Frame)[1:]]
_ROWS = {"commands", "results", "notices", "answers"}  # lists of named tuples
_OUTCOMES = {str(outcome): outcome for outcome in Outcome}


@dataclass(slots=True)
class Step:
    """One frame, and everything that the engine made of it."""

    frame: Frame
    writes: Sequence[Write] = ()
    events: Sequence[Event] = ()
    replies: Sequence[Reply] = ()
    cycle: int | None = None  # the cycle whose recording this step belongs to
    start: dict[str, Any] | None = None  # on a cycle's first step: the state before the frame
    deadline_us: int | None = None  # step again by then, even if nothing happens
    # Step again when a read of this device, sent after this time, has come back.
    awaited_reads: Mapping[str, int] = field(default_factory=dict)
    awaited_event: int | None = None  # step again when this event is on disk
    calls: Sequence[Call] = ()

    @property
    def wake_us(self) -> int | None:
        """The earliest time from which the engine wants another step, with or without news."""
        if self.awaited_event is not None:
            return self.frame.now_us
        if not self.awaited_reads:
            return self.deadline_us
        read_us = min(self.awaited_reads.values())
        return read_us if self.deadline_us is None else min(read_us, self.deadline_us)

    def to_json(self) -> dict[str, Any]:
        """Return the stored form: the frame, and the decisions that replay must repeat."""
        wake = {} if (wake_us := self.wake_us) is None else {"wake_us": wake_us}
        return {"frame": self.frame.to_json(), **self.decisions(), **wake}

    def decisions(self) -> dict[str, Any]:
        calls = {"calls": [[call.device, call.body] for call in self.calls]} if self.calls else {}
        return calls | {
            "writes": [[write.signal, write.raw] for write in self.writes],
            "events": [[event.kind, event.data] for event in self.events],
        }
