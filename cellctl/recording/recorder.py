"""Chooses the steps that a recording needs, so that a noisy input cannot fill the journal.

A step is left out if it did nothing, and its logic asked the same questions and got the same
answers as a step that is recorded. It then changed nothing but signals, and the next recorded frame
says how those stood. So a replay decides exactly as the cell did.

What is left out still shows in a diagram. Time is cut into stretches, which grow with the cycle's
age, and each keeps every signal's lowest, highest and first bad reading. Around a fault, every
reading is kept.
"""

from collections import Counter, defaultdict, deque
from dataclasses import replace

from cellctl.model.cellmap import CellMap
from cellctl.model.signals import SignalState, Value
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Frame, Step

SHORTEST_STRETCH_US = 100_000
STRETCHES = 100  # a stretch lasts this fraction of the time that the cycle has run
EDGES_A_STRETCH = 4  # of one bit, which are recorded as they come
AROUND_A_FAULT_US = 5_000_000
MOST_REPEATABLE = 64


class Recorder:
    def __init__(self, cellmap: CellMap) -> None:
        inputs = (name for name, signal in cellmap.signals.items() if not signal.is_output)
        self._inputs = set(inputs) - cellmap.registers
        self._repeats = _Repeats()
        self._began_us = self._stretch_ends_us = self._detail_until_us = 0
        self._edges: Counter[str] = Counter()  # in this stretch
        self._left_out = _LeftOut()
        self._recent: deque[Frame] = deque()  # left out, in case a fault follows

    def take(self, step: Step) -> list[Step]:
        """Return what to journal now: nothing, or this step after any that were held back."""
        if step.cycle is None:
            return [step]
        now_us = step.frame.now_us
        if step.start is not None:
            self._began_us, self._stretch_ends_us = now_us, 0
            self._recent.clear()
        while self._recent and self._recent[0].now_us < now_us - AROUND_A_FAULT_US:
            self._recent.popleft()
        bits = [name for name, state in step.changed.items() if self._is_edge(name, state)]
        is_repeat = self._repeats.includes(step, only_gauges=not bits)
        if self._is_wanted(now_us, bits) or not is_repeat:
            return self._keep(step)
        self._left_out.add(step)
        self._recent.append(step.frame)
        return []

    def _is_edge(self, name: str, state: SignalState) -> bool:
        return isinstance(state.raw, bool | str | None) or name not in self._inputs

    def _is_wanted(self, now_us: int, bits: list[str]) -> bool:
        """Tell whether to keep a step for the diagram's sake."""
        if begins_a_stretch := now_us >= self._stretch_ends_us:
            length_us = max(SHORTEST_STRETCH_US, (now_us - self._began_us) // STRETCHES)
            self._stretch_ends_us = now_us + length_us
            self._edges.clear()
        for name in bits:
            self._edges[name] += 1
        has_an_edge = any(self._edges[name] <= EDGES_A_STRETCH for name in bits)
        return begins_a_stretch or has_an_edge or now_us < self._detail_until_us

    def _keep(self, step: Step) -> list[Step]:
        left_out, trend = self._left_out, self._left_out.trend()
        if any(event.kind is Kind.FAULT_RAISED for event in step.events):
            self._detail_until_us = step.frame.now_us + AROUND_A_FAULT_US
            while self._recent:
                frame = self._recent.popleft()
                for name, reading in frame.readings.items():
                    trend[name].add((frame.now_us, reading.raw))
        if not (left_out.states or trend):
            return [step]
        self._left_out = _LeftOut()
        points = {name: sorted(each, key=lambda point: point[0]) for name, each in trend.items()}
        return [*left_out.peaks(), replace(_after(left_out.states, step), trend=points)]


class _Repeats:
    """Tells whether a step's logic did just what it did in an earlier one, which was nothing."""

    def __init__(self) -> None:
        self._conditions: object = None
        self._known: list[list[object]] = []

    def includes(self, step: Step, *, only_gauges: bool) -> bool:
        frame = step.frame
        was = self._conditions
        self._conditions = (
            frame.down,
            frame.notices,
            frame.journal_problem,
            frame.listening,
            frame.rival,
        )
        news = frame.commands or frame.results or frame.answers or frame.duplicates
        told = news or was != self._conditions
        acted = step.events or step.writes or step.calls or step.checks or step.replies
        if told or acted or step.consulted is None:
            self._known = []
            return False
        found = step.consulted.found
        if [found] == self._known[-1:]:
            return True
        # A gauge that jitters round a limit goes back and forth among a few sets of answers. Any
        # other signal, such as a push button, may mean something new each time that it changes.
        if not only_gauges or len(self._known) >= MOST_REPEATABLE:
            self._known = []
        if is_known := found in self._known:
            self._known.remove(found)
        self._known.append(found)
        return is_known


class _LeftOut:
    """The steps since the last one that was kept."""

    def __init__(self) -> None:
        self.states: dict[str, SignalState] = {}
        # By signal and "low", "high" or "bad": its time and value, and the step if a check saw it.
        self._extremes: dict[tuple[str, str], tuple[int, Value | None, Step | None]] = {}

    def add(self, step: Step) -> None:
        whole = None
        for name in step.frame.readings.keys() & step.changed.keys():
            raw = step.changed[name].raw
            for which in ("bad",) if raw is None else ("low", "high"):
                known = self._extremes.get((name, which))
                if known is None or _is_beyond(raw, known[1], which):
                    looked_at = step.consulted and any(name in s for s in step.consulted.signals)
                    if looked_at and whole is None:
                        whole = _after(dict(self.states), step)
                    peak = whole if looked_at else None
                    self._extremes[name, which] = step.frame.now_us, raw, peak
        self.states.update(step.changed)

    def peaks(self) -> list[Step]:
        """Return the steps in which a replay with stricter limits would trap."""
        steps = {at_us: step for at_us, _, step in self._extremes.values() if step}
        return [steps[at_us] for at_us in sorted(steps)]

    def trend(self) -> defaultdict[str, set[tuple[int, Value | None]]]:
        points = defaultdict[str, set[tuple[int, Value | None]]](set)
        for (name, _), (at_us, raw, step) in self._extremes.items():
            if step is None and at_us != self.states[name].since_us:
                points[name].add((at_us, raw))
        return points


def _is_beyond(raw: Value | None, extreme: Value | None, which: str) -> bool:
    if not (isinstance(raw, int | float) and isinstance(extreme, int | float)):
        return False
    return raw < extreme if which == "low" else raw > extreme


def _after(skipped: dict[str, SignalState], step: Step) -> Step:
    return replace(step, frame=replace(step.frame, skipped=skipped))
