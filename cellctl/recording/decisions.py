"""What a step decided, as far as a replay must repeat it. Wording is no part of that."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cellctl.model.equipment.stacking import PRESSES_DUE
from cellctl.model.kept import BATCH
from cellctl.model.steps.events import Kind
from cellctl.recording.records import RecordedStep

WRITE, CALL, CHECK = "write", "call", "check"  # the kinds of decision that are not events

_Data = dict[str, Any]
_UNCOMPARED = ((Kind.MEMORY, PRESSES_DUE), (Kind.KEPT, BATCH))


def _fields(*names: str) -> Callable[[_Data], _Data]:
    return lambda data: {name: data.get(name) for name in names}


def _part(data: _Data) -> _Data:
    custody = _fields("id", "owner", "toward", "condition", "uncertain", "change")(data)
    custody |= _fields("serial", "readings")(data)
    return custody | {"questioned": bool(data.get("question")), "had": data.get("operations", [])}


# A field that is added here is not in older recordings, so needs an upgrade that supplies it.
# Any other kind of event only narrates, measures, or repeats what a command said.
_SUBSTANCE: dict[str, Callable[[_Data], _Data]] = {
    Kind.STATE: _fields("state", "cause"),
    Kind.COMMAND: lambda data: {"name": data["name"], "refused": data["refusal"] is not None},
    Kind.CYCLE_ENDED: _fields("outcome"),
    Kind.FAULT_RAISED: _fields("code"),
    Kind.PROOF: _fields("part", "proof", "result"),
    Kind.CUSTODY: _part,
    Kind.KEPT: _fields("key", "value"),
    # As text, since 1 is not True to a program.
    Kind.MEMORY: lambda data: {name: json.dumps(value) for name, value in data.items()},
}


class Decision(NamedTuple):
    at_us: int
    kind: str
    data: _Data

    @property
    def substance(self) -> _Data:
        return _SUBSTANCE[self.kind](self.data) if self.kind in _SUBSTANCE else self.data

    def agrees_with(self, other: "Decision") -> bool:
        return self.kind == other.kind and self.substance == other.substance


def conclusions(step: RecordedStep) -> Iterator[Decision]:
    """Yield what the engine concluded: faults, custody, states, memory and answers to commands."""
    for kind, data in step.events:
        # Older recordings lack the note of a due press. The moves that it causes are compared.
        # They lack the batch's count too, which follows from custody.
        if kind in _SUBSTANCE and (kind, data.get("key")) not in _UNCOMPARED:
            yield Decision(step.frame.now_us, kind, data)


def actions(step: RecordedStep) -> Iterator[Decision]:
    for device, body in step.calls:
        yield Decision(step.frame.now_us, CALL, {"device": device, "body": body})
    for signal, raw in step.writes:
        yield Decision(step.frame.now_us, WRITE, {"signal": signal, "raw": raw})
