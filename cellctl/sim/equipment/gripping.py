"""What jaws and cups do to parts as they close and open."""

import math
from functools import partial

from cellctl.model.equipment import Holds
from cellctl.model.settings.simulation import FailureKind
from cellctl.sim.equipment.scene import Scene
from cellctl.sim.equipment.things import Hold, Position, SimJaws, SimNest

OVERTRAVEL_MS = 15  # from passing the closed switch to the end of the stroke


class Gripping(Scene):
    def place_parts(self, places: list[str]) -> None:
        """Set the cell up with parts in these nests and grippers, and wire its valves."""
        for name in places:
            holder = self.nests.get(name) or self.grippers[name]
            if not (isinstance(holder, SimNest) and holder.spec.holds is not Holds.ONE):
                holder.part = self.new_part()
        for jaws in self.jaws.values():
            sharers = [each for each in self.jaws.values() if each.spec.close == jaws.spec.close]
            jaws.closing = any((each.nest or each).part for each in sharers)
            shut = Position.CLOSED if (jaws.nest or jaws).part else Position.OVERTRAVEL
            jaws.position = shut if jaws.closing else Position.OPEN
            self._wiring.set(jaws.spec.close, jaws.closing)
            self._wiring.set(jaws.spec.open, not jaws.closing)
            for output in jaws.spec.outputs:
                self._wiring.on(output, partial(self._valve_moved, jaws))
        self.run_flows()

    def _valve_moved(self, jaws: SimJaws, _value: object) -> None:
        self.follow_valve(jaws)

    def follow_valve(self, jaws: SimJaws) -> None:
        closing = bool(self._wiring.get(jaws.spec.close))
        balanced = jaws.spec.open is not None and closing == self._wiring.get(jaws.spec.open)
        if jaws.jammed or balanced or closing == jaws.closing:
            return
        jaws.closing, jaws.position = closing, Position.BETWEEN
        if jaws.stroke:
            jaws.stroke.cancel()
        if not closing:
            self._let_go(jaws)
        arrive = partial(self._closed if closing else self._opened, jaws)
        jaws.stroke = self._timeline.after(self._sim.jaws_ms, arrive)

    def closure(self, jaws: SimJaws) -> float:
        """Return how far the jaws have come, from 0 (open) to 1 (at the size of a part)."""
        if jaws.position is not Position.BETWEEN or jaws.stroke is None:
            return float(jaws.position is not Position.OPEN)
        stroke_us = max(1, self._timeline.duration_us(self._sim.jaws_ms))
        left = (jaws.stroke.due_us - self._timeline.now_us) / stroke_us
        return 1 - left if jaws.closing else left

    def _opened(self, jaws: SimJaws) -> None:
        jaws.position = Position.OPEN

    def _closed(self, jaws: SimJaws) -> None:
        jaws.position = Position.CLOSED
        nest = self._nest_around(jaws)
        if nest and nest.part and jaws.part is None:
            self._take_hold(jaws, nest)
        if (jaws.nest or jaws).part is None and jaws.hold is not Hold.FALSE:
            jaws.stroke = self._timeline.after(OVERTRAVEL_MS, partial(self.lose_part, jaws))

    def _take_hold(self, jaws: SimJaws, nest: SimNest) -> None:
        wide = jaws.spec.wide is not None and self._wiring.get(jaws.spec.wide)
        off_mm = 0 if nest.contents else math.dist(self._aim_at(nest)[:2], nest.offset_mm)
        if off_mm > self._sim.catch_mm * (3 if wide else 1):
            return
        if self.strikes(FailureKind.MISSED_GRIP, jaws.spec.name, nest):
            return
        if nest.contents and not nest.contents.grasp(self._aim_at(nest)):
            return
        if self.strikes(FailureKind.FALSE_GRIP, jaws.spec.name, nest):
            jaws.hold = Hold.FALSE
            return
        jaws.part = nest.part
        jaws.hold = Hold.DOUBLED if nest.doubled else Hold.TILTED if nest.crooked else Hold.GOOD
        if self.strikes(FailureKind.CRUSH, jaws.spec.name, nest):
            jaws.hold = Hold.CRUSHING

    def lose_part(self, jaws: SimJaws) -> None:
        jaws.part, jaws.hold = None, Hold.GOOD
        if jaws.position is Position.CLOSED:
            jaws.position = Position.OVERTRAVEL

    def _let_go(self, jaws: SimJaws) -> None:
        if nest := jaws.nest:
            gripped = any(cup.part == nest.part and cup.closing for cup in self.cups)
            if nest.part and not gripped:
                self._spill(jaws)
                nest.part = None
            return
        hold, jaws.hold = jaws.hold, Hold.GOOD
        if jaws.part is None:
            return
        if self.is_over_chute and jaws in self.cups:
            jaws.part = None
            self.rejected += 1
            return
        nest = self._nest_around(jaws)
        if nest and nest.spec.holds.swallows:
            self._drop(jaws, jaws.part, nest)
            return
        nest = nest if nest and nest.part == jaws.part else None
        if nest is None or (nest.clamp and nest.clamp.position is not Position.CLOSED):
            self._spill(jaws)
            jaws.part = None
            if nest:
                nest.part = None
            return
        nest.crooked = (
            self.strikes(FailureKind.MISSEAT, nest.spec.name, nest) or hold is Hold.TILTED
        )
        nest.doubled = hold is Hold.DOUBLED
        part = jaws.part
        if not self.strikes(FailureKind.STICK, jaws.spec.name, nest):
            jaws.part = None
            nest.add_to_contents(crooked=nest.crooked)
            nest.has_had_a_part = True
            if nest.spec.holds is Holds.TRAY:
                self.count_out(nest)
        for listener in self.on_lay:
            listener(nest.spec, part)

    def _drop(self, jaws: SimJaws, part: int, nest: SimNest) -> None:
        """A belt takes a while to carry it out of the way of the next."""
        if self.strikes(FailureKind.STICK, jaws.spec.name, nest):
            return
        jaws.part, nest.has_had_a_part = None, True
        self.count_out(nest)
        if nest.spec.holds is Holds.BELT and nest.flow is None:
            nest.flow = self._timeline.after(self._sim.leave_ms, partial(self._flow, nest))
        for listener in self.on_lay:
            listener(nest.spec, part)

    def _spill(self, jaws: SimJaws) -> None:
        self.damage.append(f"the {jaws.spec.label} dropped its part")
        self.spilled += 1
