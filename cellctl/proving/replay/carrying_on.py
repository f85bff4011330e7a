"""Goes on from a replay's first difference against the simulator."""

from collections.abc import Iterator

from cellctl.engine import Scanner
from cellctl.model.signals import Value
from cellctl.model.status import PlaceStatus
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Step
from cellctl.proving.attendant import leave_as_kept
from cellctl.proving.bench import Bench
from cellctl.proving.narration import decisions, edges
from cellctl.proving.replay.comparing import Replay
from cellctl.proving.wire import SimWire
from cellctl.recording import RecordedStep

LIMIT_S = 600


class CarryingOn(Bench):
    """The simulated cell is set up as the sensors last showed it, and nobody attends to it."""

    def __init__(self, replay: Replay) -> None:
        super().__init__(replay.logic.cellmap, replay.logic.program)
        self._began_us = replay.began_us
        self.outcome = replay.outcome  # of the cycle, once it has ended
        self._now_us = self._origin_us = replay.last.frame.now_us
        self._logged = self._last_event = replay.last_event
        self._scanner = Scanner(replay.engine, self._logged)
        places = self._scanner.status(self._now_us).places
        for place in places:
            if place.count is not None:
                self.world.restack(place.name, place.count)
        leave_as_kept(self.world, self._map, replay.engine.kept())
        self.world.adopt(_last_readings(replay), _jaws(places))
        self._wire = SimWire(self._map, self.world, self._scanner)
        self._wire.send(list(replay.unanswered.values()))
        self._steps.clear()

    def timeline(self) -> Iterator[tuple[float, str]]:
        """Run until the cycle ends or the cell is held, and yield what happens as replay does."""
        told, end_us = 0, self._now_us + LIMIT_S * 1_000_000
        while not self.outcome and self._scanner.engine.running and self._now_us < end_us:
            self._turn(self._next_scan(end_us))
            for step in self._steps[told:]:
                stored = RecordedStep.of(step)
                news = edges(stored, self._map) if told else ()  # the first frame has every signal
                for text in (*news, *decisions(stored, self._map)):
                    yield (step.frame.now_us - self._began_us) / 1e6, text
                self.outcome = self.outcome or _outcome(step)
            told = len(self._steps)


def _outcome(step: Step) -> str | None:
    return next((e.data["outcome"] for e in step.events if e.kind is Kind.CYCLE_ENDED), None)


def _last_readings(replay: Replay) -> dict[str, Value]:
    return {name: raw for name, raw in replay.engine.raw_values().items() if raw is not None}


def _jaws(places: list[PlaceStatus]) -> dict[str, str]:
    """Say what each place's jaws are doing. Those that are under way start their stroke again."""
    unproved = {place.name: "holding" if place.part else "open" for place in places}
    return {p.name: unproved[p.name] if p.jaws == "unknown" else p.jaws for p in places if p.jaws}
