"""A cycle's start and steps as JSON, and back. Decoding raises one of `records.MISSHAPEN`."""

from dataclasses import asdict, fields
from functools import cache
from itertools import starmap
from typing import TYPE_CHECKING, Any, TypeAlias

from cellctl.model.parts.part import Duplicate
from cellctl.model.signals import Reading, SignalState
from cellctl.model.steps.calls import CallResult
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import CheckMade, Frame, Notice, Outcome, SentCommand, WriteResult
from cellctl.model.steps.start import CycleStart
from cellctl.recording.records import RecordedStep
from cellctl.recording.upgrades import current_event, current_start

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Json: TypeAlias = dict[str, Any]

_FRAME = [each.name for each in fields(Frame)]
_STEP = ["writes", "calls", "events", "checks", "trend"]
_KINDS = {str(kind): kind for kind in Kind}
_OUTCOMES = {str(outcome): outcome for outcome in Outcome}


def encode_start(start: CycleStart) -> Json:
    """The signals and the memory stay the very objects that they are, so are quick to compare."""
    return {each.name: getattr(start, each.name) for each in fields(start)} | {
        "parts": [part.to_json() for part in start.parts],
        "faults": [asdict(each) | {"fault": each.fault.to_json()} for each in start.faults],
        "dry": start.dry and asdict(start.dry),
    }


def decode_start(data: Json, stored_format: int) -> CycleStart:
    return _start_reader().validate_python(current_start(data, stored_format))


@cache
def _start_reader() -> "TypeAdapter[CycleStart]":
    from pydantic import TypeAdapter  # slow to import, and listing faults needs none of it

    return TypeAdapter(CycleStart)


def encode_step(step: RecordedStep) -> Json:
    """What is empty is left out."""
    frame = {name: value for name in _FRAME if (value := getattr(step.frame, name))}
    data = {"frame": frame | {"now_us": step.frame.now_us}}
    data |= {name: value for name in _STEP if (value := getattr(step, name))}
    return data if step.wake_us is None else data | {"wake_us": step.wake_us}


def decode_step(data: Json, stored_format: int) -> RecordedStep:
    events = data.get("events", ())
    return RecordedStep(
        _decode_frame(data["frame"]),
        [(signal, raw) for signal, raw in data.get("writes", ())],
        [(device, body) for device, body in data.get("calls", ())],
        [(_KINDS[kind], current_event(kind, each, stored_format)) for kind, each in events],
        list(starmap(CheckMade, data.get("checks", ()))),
        data.get("wake_us"),
        data.get("trend"),
    )


def _decode_frame(data: Json) -> Frame:
    frame = Frame(data["now_us"], data.get("fresh_as_of", {}), {}, data.get("down", {}))
    frame.logged, frame.journal_problem = data.get("logged", 0), data.get("journal_problem", "")
    frame.listening, frame.rival = data.get("listening", False), data.get("rival", "")
    if "readings" in data:
        frame.readings = {name: Reading(*each) for name, each in data["readings"].items()}
    if "skipped" in data:
        frame.skipped = {name: SignalState(*each) for name, each in data["skipped"].items()}
    if "results" in data:
        frame.results = [WriteResult(n, _OUTCOMES[how], why) for n, how, why in data["results"]]
    if "commands" in data:
        frame.commands = list(starmap(SentCommand, data["commands"]))
    if "notices" in data:
        frame.notices = list(starmap(Notice, data["notices"]))
    if "duplicates" in data:
        frame.duplicates = list(starmap(Duplicate, data["duplicates"]))
    if "answers" in data:
        frame.answers = list(starmap(CallResult, data["answers"]))
    return frame
