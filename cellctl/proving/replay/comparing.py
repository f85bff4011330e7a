"""Runs a recording's frames through an engine, until that first decides otherwise.

A recording has frames only where the recorded logic wanted one or an input changed. Between
them the logic saw nothing new, so edited logic is given the quiet frames that it asks for: a
shorter time limit runs out as it would have, and an added ensure gets its fresh reading.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace

from cellctl.engine import Engine
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Frame, Step, Write
from cellctl.proving.replay.evidence import recorded_evidence
from cellctl.proving.replay.logic import Logic
from cellctl.proving.replay.numbering import Numbering
from cellctl.proving.replay.pairing import Pair, Pairing
from cellctl.recording import RecordedStep, Recording
from cellctl.recording.corrections import correction_for
from cellctl.recording.decisions import Decision

MOST_EXTRA_READS = 50  # in a row, before one decision

_UNLISTED = "this recording does not list its checks, and one that was added or removed shows so"


@dataclass(frozen=True, slots=True)
class Difference:
    at_s: float  # into the cycle
    recorded: str
    replayed: str
    recorded_evidence: list[str] = field(default_factory=list)
    replayed_evidence: list[str] = field(default_factory=list)
    timing_only: bool = False  # every decision is the same, and this one came a reading apart
    correction: str = ""  # its name and summary, if cellctl has since corrected this decision

    def __str__(self) -> str:
        lines = [f"differs{' only in timing' if self.timing_only else ''} at {self.at_s:.3f} s"]
        lines += [f"  cellctl has since corrected this: {self.correction}"] * bool(self.correction)
        lines += [f"  recorded: {self.recorded}", *(f"    {x}" for x in self.recorded_evidence)]
        lines += [f"  replayed: {self.replayed}", *(f"    {x}" for x in self.replayed_evidence)]
        return "\n".join(lines)


class Replay:
    """One cycle through one engine. `run` raises DamagedError if it comes to any damage."""

    def __init__(self, recording: Recording, logic: Logic) -> None:
        self.recording, self.logic = recording, logic
        self.engine = Engine.at_cycle_start(logic.cellmap, logic.program, recording.start)
        self.began_us = 0
        self.last = Step(Frame(0))  # of the replay
        self.outcome: str | None = None  # once its cycle has ended
        self.parted = False  # the engine stands where it first acted otherwise
        self.fault_codes: list[str] = []
        self.unanswered: dict[int, Write] = {}
        self._pairs = Pairing(logic.cellmap.lamps, with_checks=recording.has_checks)
        self._numbers = Numbering(recording.start)
        self._added_frames = False

    def close(self) -> None:
        self.engine.close()

    @property
    def last_event(self) -> int:
        return self._numbers.replayed.event

    def run(self) -> Difference | None:
        """Return None if every decision comes out as recorded, in the same frame."""
        if self.recording.has_gap:
            return Difference(0, "a gap: the journal could not keep up", "nothing")
        pairs = self._pairs
        if not self._follow():
            self.parted = True
            lines, signals = self.engine.explain()
            unmatched = pairs.recorded.unmatched, pairs.replayed.unmatched
            return self._difference(pairs.first_unmatched(), *unmatched, lines, signals)
        if other := pairs.first_other_check():
            recorded, replayed = ([each] if each else [] for each in other)
            return self._difference(other, recorded, replayed, [], [])
        return pairs.first_shift and self._shift(pairs.first_shift)

    def _follow(self) -> bool:
        """Return whether the replay did all that was recorded, and nothing else."""
        pairs, wake_us = self._pairs, None
        for at_us, recorded in self.recording.timed_steps():
            self.began_us = recorded.frame.now_us - at_us
            strayed = self.last.wake_us != wake_us
            for quiet in self._quiet_frames(recorded.frame, wake_us) if strayed else ():
                self._step(quiet)
                if not pairs.agree() or (pairs.replayed and not _was_reading(wake_us, quiet)):
                    return False
            frame, wake_us = self._numbers.translate(recorded.frame), recorded.wake_us
            self._step(_not_before(frame, self.last.frame) if self._added_frames else frame)
            pairs.recorded.add(recorded)
            self._numbers.recorded.add(recorded.events)
            if not self._catch_up() or (pairs.replayed and not _was_reading(wake_us, frame)):
                return False
            self._numbers.mark()
        return not pairs.replayed

    def _step(self, frame: Frame) -> None:
        if self.outcome:  # or it would begin the next cycle
            return
        self.last = step = self.engine.step(frame)
        for result in frame.results:
            self.unanswered.pop(result.id, None)
        if not (step.events or step.writes or step.calls or step.checks):
            return
        self.unanswered |= {write.id: write for write in step.writes}
        replayed = RecordedStep.of(step)
        self._pairs.replayed.add(replayed)
        self._numbers.replayed.add(replayed.events)
        for kind, data in replayed.events:
            if kind is Kind.FAULT_RAISED:
                self.fault_codes.append(data["code"])
            elif kind is Kind.CYCLE_ENDED:
                self.outcome = data["outcome"]

    def _catch_up(self) -> bool:
        """Let a replay that lacks a decision have, at once, the readings that it waits for."""
        pairs = self._pairs
        for _ in range(MOST_EXTRA_READS):
            if not pairs.agree():
                return False
            last = self.last
            if not pairs.recorded or self.outcome or not _was_reading(last.wake_us, last.frame):
                break
            self._step(self._quiet_frame(last.frame.now_us + 2, None))
        return not pairs.recorded

    def _quiet_frames(self, coming: Frame, recorded_wake_us: int | None) -> Iterator[Frame]:
        while not self.outcome:
            wake_us = self.last.wake_us
            if wake_us is None or (recorded_wake_us is not None and recorded_wake_us <= wake_us):
                return
            now_us = max(wake_us, self.last.frame.now_us) + self.logic.cellmap.scan_ms * 1000
            if now_us >= coming.now_us:
                return
            yield self._quiet_frame(now_us, coming)

    def _quiet_frame(self, now_us: int, coming: Frame | None) -> Frame:
        """Return a frame with no news. No device was read later than the coming frame admits."""
        last, self._added_frames = self.last, True
        fresh = dict(last.frame.fresh_as_of)
        for device in fresh.keys() - self.engine.stale:
            latest_us = coming.fresh_as_of.get(device, 0) if coming else now_us
            fresh[device] = max(fresh[device], min(now_us - 1, latest_us))
        logged = last.frame.logged
        if last.awaited_event and not last.frame.journal_problem:
            logged = last.awaited_event
        quiet = replace(last.frame, readings={}, skipped={}, commands=[], results=[], answers=[])
        return replace(quiet, now_us=now_us, fresh_as_of=fresh, logged=logged, duplicates=[])

    def _difference(
        self,
        first: Pair,
        recorded: list[Decision],
        replayed: list[Decision],
        lines: list[str],
        signals: list[str],
    ) -> Difference:
        evidence = recorded_evidence(self.recording, first.at_us, signals, idle=not first.recorded)
        correction = correction_for(self.recording.corrections, recorded, replayed)
        named = f"{correction.name} ({correction.summary})" if correction else ""
        at_s = self._seconds(first.at_us)
        return Difference(at_s, *first.in_words(), evidence, lines, correction=named)

    def _shift(self, shift: Pair) -> Difference:
        old, new = shift
        assert old is not None and new is not None  # noqa: PT018 (for the types)
        texts = (
            Pair(old, None).in_words()[0],
            f"the same, a reading {'later' if new.at_us > old.at_us else 'sooner'}",
        )
        if self.recording.has_checks:
            return Difference(self._seconds(old.at_us), *texts, timing_only=True)
        return Difference(self._seconds(old.at_us), *texts, replayed_evidence=[_UNLISTED])

    def _seconds(self, at_us: int) -> float:
        return round((at_us - self.began_us) / 1e6, 4)


def _was_reading(wake_us: int | None, frame: Frame) -> bool:
    """Tell whether the logic was only waiting for a reading, or for the disk."""
    return wake_us is not None and wake_us <= frame.now_us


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
