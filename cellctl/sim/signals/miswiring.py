"""An electrician's mistakes: the equipment does what it should, and the devices show otherwise."""

from functools import partial

from cellctl.model.cellmap import CellMap
from cellctl.model.settings.simulation import Miswire, MiswireKind
from cellctl.model.signals import Value
from cellctl.sim.signals.wiring import Wiring
from cellctl.sim.timeline import Timeline, Timer

BOUNCES = 2  # times that a bouncing contact falls back before it stays


class Miswiring:
    def __init__(self, cellmap: CellMap, timeline: Timeline, wiring: Wiring, plan: Miswire) -> None:
        self._signals = cellmap.signals
        self._timeline = timeline
        self._wiring = wiring
        self._plan = plan
        self._bounces: list[Timer] = []
        if cellmap.signals[plan.signal].is_output:
            wiring.deaden(plan.signal, True)
        else:
            for name in filter(None, (plan.signal, plan.other)):
                wiring.on(name, self._changed)
        self._show()

    def _truth(self, name: str) -> Value:
        return self._signals[name].to_raw(self._wiring.get(name))

    def _show(self) -> None:
        name, other, misread = self._plan.signal, self._plan.other, self._wiring.misread
        match self._plan.kind:
            case MiswireKind.SWAPPED:
                misread(name, self._truth(other))
                misread(other, self._truth(name))
            case MiswireKind.BRIDGED:
                for end in (name, other):
                    misread(end, max(self._truth(name), self._truth(other)))
            case MiswireKind.INVERTED:
                misread(name, not self._truth(name))
            case MiswireKind.DEAD:
                misread(name, type(self._truth(name))())
            case MiswireKind.BOUNCING:
                misread(name, self._truth(name))

    def _changed(self, _value: Value) -> None:
        self._show()
        if self._plan.kind is MiswireKind.BOUNCING:
            for timer in self._bounces:
                timer.cancel()
            name, edges = self._plan.signal, 2 * BOUNCES
            self._bounces = [
                self._timeline.after(
                    self._plan.bounce_ms * edge / edges,
                    partial(self._wiring.misread, name, self._truth(name) != (edge % 2 == 1)),
                )
                for edge in range(1, edges + 1)
            ]
