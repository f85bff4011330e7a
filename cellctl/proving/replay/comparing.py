"""Compares the decisions of a replay with the recorded ones.

A recording has frames only where the recorded logic wanted one or an input changed. Between
them every input stood still, so edited logic is given the quiet frames that it asks for: a
shorter time limit runs out as it would have, and an added ensure gets its fresh reading.
"""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from cellctl.engine import Engine
from cellctl.journal import Recording
from cellctl.model.errors import InputError
from cellctl.model.events import Kind
from cellctl.model.frames import Frame, Step
from cellctl.proving.replay.decisions import Decision, contrast
from cellctl.proving.replay.evidence import recorded_evidence
from cellctl.proving.replay.logic import Logic

MOST_EXTRA_READS = 50  # in a row, before one decision
_STREAMS = ("events", "writes", "phases")  # each keeps its own order; the first says most
_NOTHING: dict[str, Any] = {"events": [], "writes": []}


@dataclass(frozen=True, slots=True)
class Difference:
    at_s: float  # into the cycle
    recorded: str
    replayed: str
    recorded_evidence: list[str] = field(default_factory=list)
    replayed_evidence: list[str] = field(default_factory=list)
    timing_only: bool = False  # every decision is the same, and this one came a reading apart

    def __str__(self) -> str:
        lines = [f"differs{' only in timing' if self.timing_only else ''} at {self.at_s:.3f} s"]
        lines += [f"  recorded: {self.recorded}", *(f"    {x}" for x in self.recorded_evidence)]
        lines += [f"  replayed: {self.replayed}", *(f"    {x}" for x in self.replayed_evidence)]
        return "\n".join(lines)


class _Side:
    """One side's decisions that the other has yet to match."""

    def __init__(self) -> None:
        self.unmatched: dict[str, deque[Decision]] = {name: deque() for name in _STREAMS}

    def add(self, at_us: int, step: dict[str, Any]) -> None:
        for kind, data in step["events"]:
            stream = "phases" if kind in (Kind.PHASE, Kind.PHASE_ENDED) else "events"
            if kind not in (Kind.STROKE, Kind.BOUNCES):  # measurements, which decide nothing
                self.unmatched[stream].append(Decision(at_us, kind, data))
        for device, body in step.get("calls", ()):
            call = {"device": device, "body": body}
            self.unmatched["writes"].append(Decision(at_us, "call", call))
        for signal, raw in step["writes"]:
            self.unmatched["writes"].append(
                Decision(at_us, "write", {"signal": signal, "raw": raw})
            )

    def __bool__(self) -> bool:
        return any(self.unmatched.values())

    @property
    def first(self) -> Decision | None:
        return next((queue[0] for queue in self.unmatched.values() if queue), None)


class Replay:
    """One cycle through one engine, which `run` leaves where the first difference is."""

    def __init__(self, recording: Recording, logic: Logic) -> None:
        self.recording, self.logic = recording, logic
        self.steps: list[Step] = []  # of the replay
        self._then, self._now = _Side(), _Side()
        self._shift: Difference | None = None
        self._ended = False
        self._exact = True
        try:
            self._frames = [Frame.from_json(step["frame"]) for step in recording.steps]
            self.began_us = self._frames[0].now_us
            self.engine = Engine.at_cycle_start(logic.cellmap, logic.program, recording.start)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"the recording of cycle {recording.cycle.id} is damaged") from error

    def close(self) -> None:
        self.engine.close()

    def run(self) -> Difference | None:
        """Return None if every write and event comes out as recorded, in the same frame."""
        if self.recording.has_gap:
            return Difference(0, "a gap: the journal could not keep up", "nothing")
        wake_us = None
        for frame, recorded in zip(self._frames, self.recording.steps, strict=True):
            for quiet in self._quiet_frames(frame, wake_us) if self._strayed(wake_us) else ():
                self._step(quiet)
                if not self._agree() or (self._now and not self._was_reading(wake_us, quiet)):
                    return self._difference()
            wake_us = recorded.get("wake_us")
            if self._step(frame, recorded):
                continue
            if not self._catch_up() or (self._now and not self._was_reading(wake_us, frame)):
                return self._difference()
        return self._difference() if self._now else self._shift

    @staticmethod
    def _was_reading(wake_us: int | None, frame: Frame) -> bool:
        """Tell whether the recorded logic was only waiting for a reading, or for the disk."""
        return wake_us is not None and wake_us <= frame.now_us

    def _strayed(self, recorded_wake_us: int | None) -> bool:
        return bool(self.steps) and self.steps[-1].wake_us != recorded_wake_us

    def _step(self, frame: Frame, recorded: dict[str, Any] | None = None) -> bool:
        """Return True if every step so far has been just as recorded, which needs no pairing."""
        step, replayed = None, _NOTHING
        if not self._ended:  # or it would begin the next cycle
            given = frame if self._exact else _not_before(frame, self.steps[-1].frame)
            self.steps.append(step := self.engine.step(given))
        if step and (step.events or step.writes or step.calls):
            replayed = step.decisions()
            self._ended = any(event.kind is Kind.CYCLE_ENDED for event in step.events)
        self._exact &= recorded is not None and _decided(replayed) == _decided(recorded)
        if not self._exact:
            self._now.add(step.frame.now_us if step else 0, json.loads(json.dumps(replayed)))
            self._then.add(frame.now_us, recorded or _NOTHING)
        return self._exact

    def _agree(self) -> bool:
        """Pair off the decisions that both sides have made."""
        for stream in _STREAMS:
            then, now = self._then.unmatched[stream], self._now.unmatched[stream]
            while then and now and then[0].agrees_with(now[0]):
                old, new = then.popleft(), now.popleft()
                if self._shift is None and old.at_us != new.at_us:
                    when = "later" if new.at_us > old.at_us else "sooner"
                    texts = str(old), f"the same, a reading {when}"
                    self._shift = Difference(self._seconds(old.at_us), *texts, timing_only=True)
            if then and now:
                return False
        return True

    def _catch_up(self) -> bool:
        """Let a replay that lacks a decision have, at once, the readings that it waits for."""
        for _ in range(MOST_EXTRA_READS):
            if not self._agree():
                return False
            last = self.steps[-1]
            if not self._then or self._ended or not self._was_reading(last.wake_us, last.frame):
                break
            self._step(self._quiet_frame(last.frame.now_us + 2, None))
        return not self._then

    def _quiet_frames(self, coming: Frame, recorded_wake_us: int | None) -> Iterator[Frame]:
        while self.steps and not self._ended:
            last = self.steps[-1]
            wake_us = last.wake_us
            if wake_us is None or (recorded_wake_us is not None and recorded_wake_us <= wake_us):
                return
            now_us = max(wake_us, last.frame.now_us) + self.logic.cellmap.scan_ms * 1000
            if now_us >= coming.now_us:
                return
            yield self._quiet_frame(now_us, coming)

    def _quiet_frame(self, now_us: int, coming: Frame | None) -> Frame:
        """Return a frame with no news. No device was read later than the coming frame admits."""
        last = self.steps[-1]
        fresh = dict(last.frame.fresh_as_of)
        for device in fresh.keys() - self.engine.stale:
            latest_us = coming.fresh_as_of.get(device, 0) if coming else now_us
            fresh[device] = max(fresh[device], min(now_us - 1, latest_us))
        logged = last.frame.logged
        if last.awaited_event and not last.frame.journal_problem:
            logged = last.awaited_event
        quiet = replace(last.frame, readings={}, commands=(), results=(), answers=())
        return replace(quiet, now_us=now_us, fresh_as_of=fresh, logged=logged)

    def _difference(self) -> Difference:
        then, now = self._then.first, self._now.first
        for stream in _STREAMS[:-1]:  # two answers to one question say most
            if self._then.unmatched[stream] and self._now.unmatched[stream]:
                then, now = self._then.unmatched[stream][0], self._now.unmatched[stream][0]
                break
        at_us = min(decision.at_us for decision in (then, now) if decision)
        lines, signals = self.engine.explain()
        recorded, replayed = contrast(then, now)
        return Difference(
            self._seconds(at_us),
            recorded,
            replayed,
            recorded_evidence(self.recording, at_us, signals, idle=then is None),
            lines,
        )

    def _seconds(self, at_us: int) -> float:
        return round((at_us - self.began_us) / 1e6, 4)


def _decided(step: dict[str, Any]) -> tuple[object, ...]:
    return step.get("writes", []), step.get("events", []), step.get("calls", [])


def _not_before(frame: Frame, last: Frame) -> Frame:
    """Keep time from running backwards after an extra frame. A recording's own never does."""
    fresh = {d: max(us, last.fresh_as_of.get(d, us)) for d, us in frame.fresh_as_of.items()}
    if frame.now_us >= last.now_us and frame.logged >= last.logged and fresh == frame.fresh_as_of:
        return frame
    now_us, logged = max(frame.now_us, last.now_us), max(frame.logged, last.logged)
    return replace(frame, now_us=now_us, fresh_as_of=fresh, logged=logged)


def first_difference(recording: Recording, logic: Logic) -> Difference | None:
    with closing(Replay(recording, logic)) as replay:
        return replay.run()
