"""Puts the truth on the sensors. Analogue values are placed by the map's own thresholds."""

from collections.abc import Collection, Iterable
from functools import partial

from cellctl.model import equipment
from cellctl.sim.equipment.things import Hold, Position, SimJaws, SimNest
from cellctl.sim.signals.wiring import Wiring


class Sensors:
    """`show` follows everything that happens, so it skips each nest or jaws that is as it was."""

    def __init__(self, wiring: Wiring, nests: Iterable[SimNest], jaws: Iterable[SimJaws]) -> None:
        self._wiring = wiring
        self._nests = list(nests)
        self._jaws = list(jaws)
        self._shown: dict[SimNest | SimJaws, tuple[object, ...]] = {}
        # Whoever else drives a sensor's wire must not have the last word.
        for nest in self._nests:
            for name in sensors_of(nest.spec):
                wiring.on(name, partial(self._disturbed, nest))
        for each in self._jaws:
            for name in sensors_of(each.spec):
                wiring.on(name, partial(self._disturbed, each))

    def show(self, around_parts: Collection[SimJaws]) -> None:
        """`around_parts` are the jaws that are down in a nest with a part."""
        shown = self._shown
        for nest in self._nests:
            is_blocked = nest.flow is not None or nest.flow_stopped
            lie = nest.shows_a_part, nest.crooked, nest.doubled, nest.offset_mm, is_blocked
            if lie != shown.get(nest):
                _show_nest(self._wiring, nest.spec, *lie)
                shown[nest] = lie
        for jaws in self._jaws:
            grip = jaws.position, jaws.hold, jaws.part is not None, jaws in around_parts
            if grip != shown.get(jaws):
                _show_jaws(self._wiring, jaws.spec, *grip, is_clamp=jaws.nest is not None)
                shown[jaws] = grip

    def forget(self) -> None:
        """Have the next `show` skip nothing, since wires have changed unheard."""
        self._shown.clear()

    def _disturbed(self, thing: SimNest | SimJaws, _value: object) -> None:
        self._shown.pop(thing, None)


def sensors_of(spec: equipment.Nest | equipment.Jaws) -> list[str]:
    """Return the inputs that the simulator drives for a nest, or for jaws."""
    if isinstance(spec, equipment.Nest):
        located = (spec.locate.x, spec.locate.y) if spec.locate else ()
        names = [spec.present, spec.seated, spec.doubled, spec.full, *located]
    else:
        gauges = [gauge.input for gauge in (spec.position, spec.current, spec.vacuum) if gauge]
        names = [spec.opened, spec.closed, spec.overtravel, spec.finger, spec.beam, *gauges]
    return [name for name in names if name]


def _show_nest(
    wiring: Wiring,
    spec: equipment.Nest,
    full: bool,
    crooked: bool,
    doubled: bool,
    offset_mm: tuple[float, float],
    is_blocked: bool,
) -> None:
    wiring.set(spec.full, is_blocked)
    wiring.set(spec.present, full)
    wiring.set(spec.seated, full and not crooked)
    wiring.set(spec.doubled, full and doubled)
    if spec.locate:
        wiring.measure(spec.locate.x, offset_mm[0])
        wiring.measure(spec.locate.y, offset_mm[1])


def _show_jaws(
    wiring: Wiring,
    spec: equipment.Jaws,
    position: Position,
    hold: Hold,
    has_part: bool,
    around_part: bool,
    *,
    is_clamp: bool,
) -> None:
    pressing = position is Position.CLOSED and (has_part or hold is Hold.FALSE)
    too_wide = pressing and hold in (Hold.DOUBLED, Hold.TILTED)
    # The closed switch stays lit in overtravel: of the two kinds, this one deceives.
    shut = position in (Position.CLOSED, Position.OVERTRAVEL) and not too_wide
    wiring.set(spec.opened, position is Position.OPEN)
    wiring.set(spec.closed, shut)
    wiring.set(spec.overtravel, position is Position.OVERTRAVEL)
    wiring.set(spec.finger, pressing or has_part)
    if not is_clamp:  # a clamp's beam is its nest's prox
        wiring.set(spec.beam, around_part or has_part)
    if spec.position:
        wiring.measure(spec.position.input, _opening(spec.position, position, hold))
    if current := spec.current:
        usual = (current.hold + (current.crush or 2 * current.hold)) / 2
        most = 1.2 * (current.crush or usual)
        # A motor draws while it travels too.
        drawing = pressing or position is Position.BETWEEN
        wiring.measure(current.input, most if hold is Hold.CRUSHING else usual * drawing)
    if vacuum := spec.vacuum:
        leaking = position is Position.BETWEEN or (pressing and hold is Hold.TILTED)
        share = 0.5 if leaking else 1.1 if pressing else -0.1
        wiring.measure(vacuum.input, vacuum.empty + share * (vacuum.hold - vacuum.empty))


def _opening(spec: equipment.Position, position: Position, hold: Hold) -> float:
    width = sum(spec.part) / 2 - spec.empty
    stroke = spec.open - spec.empty
    widest = max((limit - spec.empty for limit in spec.part), key=abs)
    if position is Position.OPEN:
        return spec.empty + 1.02 * stroke
    if position is Position.OVERTRAVEL:
        return spec.empty
    if position is Position.BETWEEN:
        return spec.empty + (widest + stroke) / 2
    opening = {Hold.DOUBLED: 2 * width, Hold.TILTED: 1.15 * widest}.get(hold, width)
    return spec.empty + min(opening, 0.98 * stroke, key=abs)
