"""Strokes a set of jaws there and back, and times them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cellctl.commissioning.checkout import guards, interlocks, timing
from cellctl.commissioning.checkout.borrowing import PUT_BACK_MS, Loan, Note, borrowed
from cellctl.commissioning.checkout.dialogue import Engineer
from cellctl.commissioning.checkout.outputs import jaws_warning, refuse_if_changed, what_was_seen
from cellctl.commissioning.checkout.points import Point
from cellctl.commissioning.checkout.results import NoVerdictError, Result, Verdict
from cellctl.commissioning.checkout.rig import Rig
from cellctl.commissioning.checkout.trace import Change
from cellctl.model.equipment import Jaws
from cellctl.model.equipment.grip import Question, ruling
from cellctl.model.signals import Value, numeric

_QUIET_MS = 300  # with no sensor changing, after which the jaws are taken to be at rest
PATIENCE_MS = 3000  # beyond `travel_ms`, which is only a guess so far
BAND = 0.02  # of a gauge's swing, within which it has arrived


class _Timed(NamedTuple):
    travel_ms: float
    settling_ms: float
    resolution_ms: float


def check_valve(
    rig: Rig, engineer: Engineer, jaws: Jaws, points: Sequence[Point], note: Note
) -> Result:
    """Check the valve's one or two solenoids."""
    before, shut = _cleared(rig, jaws, points)
    moves = "open and then close" if shut else "close and then open"
    engineer.tell(jaws_warning(jaws.label))
    engineer.tell(f"This makes the {jaws.label} {moves}, once.")
    for point in points:
        engineer.confirm_write(point.name)
    refuse_if_changed(before, _cleared(rig, jaws, points)[0])
    strokes = _Strokes(rig, jaws)
    with borrowed(rig, before, note, None if shut else strokes.hindrance) as loan:
        timed = [strokes.make(loan, closing=not shut), strokes.make(loan, closing=shut)]
    question = f"Did the {jaws.label} {moves}, and nothing else move?"
    result = what_was_seen(rig.map, engineer, points[0], question)
    if result.verdict is not Verdict.GOOD:
        return result
    if strokes.unfinished:
        detail = f"It was seen to move, but its sensors never showed it {strokes.unfinished}."
        return Result(Verdict.MISREADS, detail)
    if not (known := [stroke for stroke in timed if stroke]):
        return replace(result, detail=f"{result.detail} No sensor times its stroke.")
    worst = _Timed(*map(max, zip(*known, strict=True)))
    # The supervisor sees the end of a stroke up to one of its own scans late.
    late_ms = worst.resolution_ms + rig.map.scan_ms
    suggested = {
        "travel_ms": timing.covering_ms(worst.travel_ms, late_ms),
        "dwell_ms": timing.covering_ms(worst.settling_ms, worst.resolution_ms),
    }
    how = "Timed on nothing" + ("." if len(known) == 2 else ", and in one direction only.")
    return Result(Verdict.GOOD, f"{result.detail} {how}", (), worst._asdict(), suggested)


def _cleared(rig: Rig, jaws: Jaws, points: Sequence[Point]) -> tuple[dict[str, Value], bool]:
    """Return the solenoids' values and whether the jaws are shut, if nothing forbids a stroke."""
    guards.refuse_beside_a_supervisor(rig)
    for point in points:
        interlocks.refuse_either_way(rig, point.name)
    guards.refuse_with_a_part(rig, jaws)
    read = rig.read(jaws.signals.values())
    values = {key: read[name] for key, name in jaws.signals.items()}
    shut = bool(values["close"])
    if values.get("open") == shut:  # the spool stays where it was, so only sensors can tell
        shut = not ruling(jaws, Question.OPEN, values)[0]
    return {point.name: read[point.name] for point in points}, shut


class _Strokes:
    def __init__(self, rig: Rig, jaws: Jaws) -> None:
        self._rig = rig
        self._jaws = jaws
        self._sensors = {k: n for k, n in jaws.signals.items() if k not in ("close", "open")}
        self._began_us = 0
        self._closing = False
        self._start: dict[str, Value] = {}
        self.unfinished = ""

    def make(self, loan: Loan, *, closing: bool) -> _Timed | None:
        rig, jaws = self._rig, self._jaws
        if not closing:
            guards.refuse_with_a_part(rig, jaws)
        self._start = rig.read(jaws.signals.values())
        self._began_us, self._closing = rig.now_us(), closing
        for name, level in jaws.solenoids(closing=closing).items():
            if self._start[name] != level:
                self._began_us = rig.now_us()
                loan.set(name, level)
                self._began_us = loan.sent_us
        self._come_to_rest()
        rig.read(self._sensors.values(), since_us=self._began_us)
        if (arrival := self._arrival()) is None:
            if self._ends:
                self.unfinished = "closed" if closing else "open"
            return None
        changes = [change for name in self._sensors.values() for change in self._moves(name)]
        settling_us = max(change.at_us for change in changes) - arrival.at_us
        travel_us = arrival.at_us - self._began_us
        resolution_ms = timing.resolution_ms(changes)
        return _Timed(round(travel_us / 1000, 1), round(settling_us / 1000, 1), resolution_ms)

    def hindrance(self) -> str:
        """Say why jaws that checkout has closed must stay so: a part is worse off dropped."""
        rig, jaws = self._rig, self._jaws
        if not self._closing:
            return ""
        self._come_to_rest()
        devices = {rig.map.signals[name].device for name in jaws.signals.values()}
        rig.wait_until(lambda: not any(map(rig.trace.down, devices)), PUT_BACK_MS)
        try:
            guards.refuse_with_a_part(rig, jaws)
        except NoVerdictError as error:
            return f"{error} So the jaws were left closed; hold any part first."
        return ""

    @property
    def _ends(self) -> list[str]:
        """The sensors that show the end of this stroke, when there is no part."""
        keys = ("closed", "overtravel", "position") if self._closing else ("opened", "position")
        return [self._sensors[key] for key in keys if key in self._sensors]

    def _come_to_rest(self) -> None:
        rig, jaws = self._rig, self._jaws

        def at_rest() -> bool:
            moves = [c.at_us for name in self._sensors.values() for c in self._moves(name)]
            if not self._ends:
                moves.append(self._began_us + jaws.travel_ms * 1000)
            elif self._arrival() is None:
                return False
            return rig.now_us() - max(moves) >= max(_QUIET_MS, jaws.dwell_ms) * 1000

        spent_ms = (rig.now_us() - self._began_us) / 1000
        rig.wait_until(at_rest, jaws.travel_ms + jaws.dwell_ms + PATIENCE_MS - spent_ms)

    def _arrival(self) -> Change | None:
        arrivals = []
        for name in self._ends:
            moves = self._moves(name)
            if isinstance(self._start[name], bool):
                arrivals += [change for change in moves if change.value]
            elif moves and (position := self._jaws.position):
                travelled = abs(moves[-1].value - numeric(self._start[name]))
                near = [c for c in moves if abs(c.value - moves[-1].value) <= BAND * travelled]
                arrivals += near if travelled >= position.stroke / 2 else []
        return min(arrivals, default=None)

    def _moves(self, name: str) -> list[Change]:
        """Return a sensor's changes in this stroke, less the noise of a gauge at rest."""
        changes = self._rig.trace.changes(name, self._began_us)
        if not changes or isinstance(self._start[name], bool):
            return changes
        values = [numeric(self._start[name]), *(change.value for change in changes)]
        band = BAND * max(max(values) - min(values), self._range(name))
        outside = [i for i, value in enumerate(values) if abs(value - values[-1]) > band]
        return changes[: outside[-1] + 1] if outside else []

    def _range(self, name: str) -> float:
        jaws = self._jaws
        if jaws.position and name == jaws.position.input:
            return jaws.position.stroke
        if jaws.vacuum and name == jaws.vacuum.input:
            return abs(jaws.vacuum.hold - jaws.vacuum.empty)
        return jaws.current.hold if jaws.current else 0
