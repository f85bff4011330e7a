"""A recorded cycle as traces, bands and keyframes. Times are microseconds into the cycle.

It needs the recording and the map's text in it, and nothing else: the program is never imported,
so a cycle can be looked at after the program has changed or gone.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cellctl.config import parse_map
from cellctl.journal import Recording
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError
from cellctl.model.events import Kind
from cellctl.model.faults import Fault
from cellctl.model.frames import Frame
from cellctl.proving.narration import describe_decision
from cellctl.proving.playback.scenes import Keyframe, Stage
from cellctl.proving.playback.traces import Trace, Tracer

# While nothing but measurements changes, as in a noisy hold, the scene is judged this seldom.
_SCENE_US = 100_000
_HOLDS = ("held", "suspended")
_UNTOLD = (Kind.PHASE, Kind.PHASE_ENDED, Kind.MEMORY, Kind.INTENT)  # bands and traces show these

_VISITS = ("login", "logout")  # for the audit trail, which not everybody may read


class Band(NamedTuple):
    from_us: int
    to_us: int
    label: str


class Raised(NamedTuple):
    at_us: int
    fault: Fault


class Happening(NamedTuple):
    at_us: int
    kind: str  # of the event; commands are among these
    text: str


class Shown(NamedTuple):
    at_us: int
    topic: str
    data: Any


@dataclass(slots=True)
class Playback:
    cellmap: CellMap
    duration_us: int = 0  # up to the last step that could be read
    traces: list[Trace] = field(default_factory=list)
    phases: list[Band] = field(default_factory=list)  # unload, approach
    holds: list[Band] = field(default_factory=list)  # held, or suspended
    moves: list[Band] = field(default_factory=list)  # by the pose that the robot is bound for
    faults: list[Raised] = field(default_factory=list)
    happenings: list[Happening] = field(default_factory=list)
    keyframes: list[Keyframe] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why this is not the whole cycle


def play_back(recording: Recording) -> Playback:
    """Return all that can be read of a cycle. Raise InputError if its map cannot be."""
    try:
        playback = Playback(parse_map(recording.run.map_text, Path(recording.run.map_path)))
    except InputError as error:
        cycle = recording.cycle.id
        raise InputError(f"The map recorded with cycle {cycle} cannot be read: {error}") from error
    damage = recording.damage
    try:
        _Player(playback, recording.start).play(recording.steps)
    except (AttributeError, LookupError, TypeError, ValueError):
        damage = "a step cannot be decoded"
    if damage:
        playback.notes.append(f"The recording is damaged, and ends early: {damage}.")
    if recording.has_gap:
        playback.notes.append(
            "The recording has a gap: the journal could not keep up, so changes may be missing."
        )
    if recording.steps_left_out:
        playback.notes.append(
            f"The cycle is too long to show whole: its last {recording.steps_left_out:,} steps "
            "are left out."
        )
    return playback


class _Lane:
    """Turns a label that changes over time into bands. An empty label makes none."""

    def __init__(self, bands: list[Band]) -> None:
        self._bands = bands
        self._label, self._since_us = "", 0

    def show(self, at_us: int, label: str) -> None:
        if label == self._label:
            return
        if self._label and at_us > self._since_us:
            self._bands.append(Band(self._since_us, at_us, self._label))
        self._label, self._since_us = label, at_us


class _Player:
    def __init__(self, playback: Playback, start: dict[str, Any]) -> None:
        self._playback = playback
        self._stage = Stage(playback.cellmap, start)
        self._tracer = Tracer(playback.cellmap, start["image"])
        self._phases, self._holds = _Lane(playback.phases), _Lane(playback.holds)
        self._moves = _Lane(playback.moves)
        self._next_scene_us = 0
        self._measurements = {
            name
            for name, signal in playback.cellmap.signals.items()
            if not (signal.is_bit or name in playback.cellmap.registers)
        }

    def play(self, steps: list[dict[str, Any]]) -> None:
        playback = self._playback
        try:
            for step in steps:
                frame = Frame.from_json(step["frame"])
                playback.duration_us = frame.now_us - steps[0]["frame"]["now_us"]
                self._take(playback.duration_us, frame, step["events"])
        finally:  # what came before a damaged step is still worth showing
            playback.traces = [trace for trace in self._tracer.traces.values() if trace.changes]
            for lane in (self._phases, self._holds, self._moves):
                lane.show(playback.duration_us, "")

    def _take(self, at_us: int, frame: Frame, events: list[Any]) -> None:
        stage = self._stage
        stage.take_frame(frame)
        for kind, data in events:
            stage.take_event(kind, data)
            self._note(at_us, kind, data)
        self._tracer.follow(at_us, frame.readings, stage.stale, stage.forced)
        only_noise = frame.readings and not events and frame.readings.keys() <= self._measurements
        if not only_noise or at_us >= self._next_scene_us:
            self._next_scene_us = at_us + _SCENE_US
            self._shoot(stage.keyframe(at_us))

    def _note(self, at_us: int, kind: str, data: dict[str, Any]) -> None:
        if kind in (Kind.PHASE, Kind.PHASE_ENDED):
            self._phases.show(at_us, data["step"] if kind == Kind.PHASE else "")
        elif kind == Kind.STATE:
            self._holds.show(at_us, data["state"] if data["state"] in _HOLDS else "")
        elif kind == Kind.FAULT_RAISED:
            self._playback.faults.append(Raised(at_us, Fault.from_json(data)))
        elif kind == Kind.SHOWN:
            self._playback.shown.append(Shown(at_us, data["topic"], data["data"]))
        if kind not in _UNTOLD and not (kind == Kind.COMMAND and data["name"] in _VISITS):
            text = describe_decision([kind, data])
            self._playback.happenings.append(Happening(at_us, kind, text))

    def _shoot(self, keyframe: Keyframe) -> None:
        keyframes, robot = self._playback.keyframes, keyframe.robot
        if not keyframes or replace(keyframes[-1], at_us=keyframe.at_us) != keyframe:
            keyframes.append(keyframe)
        self._moves.show(keyframe.at_us, (robot.bound_for or "") if robot and robot.moving else "")
