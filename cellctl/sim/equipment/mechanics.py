"""Where parts truly are, and what jaws and a moving robot do to them."""

import math
from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Holds, Nest, Pose
from cellctl.model.equipment.margin import GRAVITY, Lift
from cellctl.model.settings.simulation import FailureKind
from cellctl.sim.equipment.bulk import Contents, Offset, PlainStack
from cellctl.sim.equipment.sensors import Sensors
from cellctl.sim.equipment.things import Hold, Position, SimJaws, SimNest
from cellctl.sim.equipment.tray import SimTray
from cellctl.sim.signals.wiring import Wiring
from cellctl.sim.timeline import Timeline

OVERTRAVEL_MS = 15  # from passing the closed switch to the end of the stroke


class Mechanics:
    """`strikes(kind, target, nest)` asks whether an armed failure happens now, and disarms it."""

    def __init__(self, cellmap: CellMap, timeline: Timeline, wiring: Wiring) -> None:
        self._sim, self._map_has_recipes = cellmap.sim, bool(cellmap.recipes)
        self._timeline = timeline
        self._wiring = wiring
        self.strikes: Callable[[FailureKind, str, SimNest | None], bool] = lambda *_: False
        # Whoever wants to know of a part's leaving a nest or being let go in one, and of a move.
        self.on_pick: list[Callable[[Nest, int], None]] = []
        self.on_lay: list[Callable[[Nest, int], None]] = []
        self.on_join: list[Callable[[Nest, int, int], None]] = []  # the component, and the base
        self.on_the_way: list[Callable[[Pose], None]] = []
        self.nests = {name: SimNest(_taught(nest)) for name, nest in cellmap.nests.items()}
        self.grippers = {name: SimJaws(gripper) for name, gripper in cellmap.grippers.items()}
        self._by_tool = {
            tool.tool: [self.grippers[cup.name] for cup in tool.cups]
            for tool in cellmap.tools.values()
        }
        self.damage: list[str] = []
        self.trays: dict[str, SimTray] = {}
        self.jaws = dict(self.grippers)
        for nest in self.nests.values():
            nest.contents = self._contents_of(nest.spec)
            nest.under = self.nests.get(nest.spec.joins or "")
            if nest.spec.clamp:
                nest.clamp = self.jaws[nest.spec.clamp.name] = SimJaws(nest.spec.clamp, nest)
        self._by_pick = {
            pick.name: nest for nest in reversed(self.nests.values()) for pick in nest.spec.picks
        }
        self._joining = [nest for nest in self.nests.values() if nest.under]
        self._flowing = [
            nest
            for nest in self.nests.values()
            if nest.spec.holds is Holds.ONE and (nest.spec.parts_arrive or nest.spec.parts_leave)
        ]
        self.sensors = Sensors(wiring, self.nests.values(), self.jaws.values())
        self.inside: SimNest | None = None  # the nest that the tool is down in, or the first
        self.entered_by: Pose | None = None  # the pick pose at which it went in last
        self.bound_for: Pose | None = None  # where the robot is, or is going
        self._came_from: Pose | None = None
        self.cups: list[SimJaws] = []  # of the tool in use. A plain gripper is one
        self.delivered = 0
        self.rejected = 0
        self.spilled = 0  # parts that jaws dropped by opening; each is in `damage` too
        self.lost = 0  # parts that fell or vanished otherwise
        self.air_trips = 0  # arrivals in a nest with jaws shut on nothing
        self.margins = {name: gripper.margin for name, gripper in cellmap.grippers.items()}
        self.standing_at: Pose | None = None
        self.offset = Offset()
        self._chute = cellmap.reject.over if cellmap.reject else None
        self._serial = 0

    def _contents_of(self, nest: Nest) -> Contents | None:
        if nest.holds is Holds.TRAY:
            self.trays[nest.name] = SimTray(nest, self._sim.catch_mm, self.damage.append)
            return self.trays[nest.name]
        if nest.holds is Holds.STACK:
            return PlainStack(self._sim.catch_mm)
        return Contents() if nest.holds is Holds.PILE else None

    def refit(self, cellmap: CellMap) -> None:
        """Become the equipment that another recipe wants."""
        for name, nest in self.nests.items():
            nest.spec = _taught(cellmap.nests[name])
        for name, gripper in self.grippers.items():
            gripper.spec = cellmap.grippers[name]
        for name, tray in self.trays.items():
            tray.refit(cellmap.nests[name])
        self.sensors.forget()

    @property
    def tool(self) -> SimJaws | None:
        return self.cups[0] if self.cups else None

    def _gang_of(self, nest: SimNest) -> list[SimNest]:
        return [self.nests[name] for name in nest.spec.gang] or [nest]

    def lanes(self) -> list[tuple[SimNest, SimJaws]]:
        """Return each nest that the tool is down in, with the cup that is in it."""
        if self.inside is None:
            return []
        nests = self._gang_of(self.inside) * (
            len(self.cups) if self.inside.spec.holds.swallows else 1
        )
        return list(zip(nests, self.cups, strict=False))

    def has_the_tool(self, nest: SimNest) -> bool:
        return self.inside is not None and nest in self._gang_of(self.inside)

    def _nest_around(self, jaws: SimJaws) -> SimNest | None:
        return next((nest for nest, cup in self.lanes() if cup is jaws), None)

    def _aim_at(self, nest: SimNest) -> Offset:
        """Return how far the tool is from where this recipe's part belongs."""
        x_mm, y_mm, z_mm = (a - b for a, b in zip(self.offset, nest.spec.offset_mm, strict=False))
        return Offset(x_mm, y_mm, z_mm, self.offset.angle_deg)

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

    def new_part(self) -> int:
        self._serial += 1
        return self._serial

    def put(self, holder: SimNest | SimJaws, part: int | None) -> None:
        """Change by hand what a nest or gripper holds. Closed jaws follow."""
        holder.part = part
        if isinstance(holder, SimNest):
            holder.crooked = holder.doubled = False
            holder.offset_mm = (0, 0)
        else:
            holder.hold = Hold.GOOD
        jaws = holder.clamp if isinstance(holder, SimNest) else holder
        if jaws and jaws.position in (Position.CLOSED, Position.OVERTRAVEL):
            if jaws.stroke:
                jaws.stroke.cancel()
            jaws.position = Position.CLOSED if part else Position.OVERTRAVEL
        self.run_flows()

    def fill(self, holder: SimNest | SimJaws) -> None:
        self.put(holder, holder.part or self.new_part())

    def remove(self, part: int | None) -> None:
        holders: list[SimNest | SimJaws] = [*self.nests.values(), *self.grippers.values()]
        for holder in holders:
            if part and holder.part == part:
                self.put(holder, None)

    def is_within_reach(self, holder: SimNest | SimJaws) -> bool:
        """Tell whether a hand can go there without going into a gripper that is shut."""
        if isinstance(holder, SimJaws):
            return holder.position is Position.OPEN
        return all(self.is_within_reach(cup) for nest, cup in self.lanes() if nest is holder)

    @property
    def is_over_chute(self) -> bool:
        return self._chute is not None and self.standing_at == self._chute

    def show(self) -> None:
        """Put the truth on the sensors."""
        for nest in self._joining:
            if nest.part:
                self._join(nest, nest.part)
        self.sensors.show([cup for nest, cup in self.lanes() if nest.part] if self.inside else ())

    def _join(self, nest: SimNest, component: int) -> None:
        """A component that has been left on a part is one with it from then on."""
        base = nest.under.part if nest.under else None
        is_upset = (nest.crooked and nest.spec.seated) or (nest.doubled and nest.spec.doubled)
        if base and not (nest.is_covered or is_upset or self.has_the_tool(nest)):
            nest.part, nest.crooked, nest.doubled = None, False, False
            holders: list[SimNest | SimJaws] = [*self.nests.values(), *self.grippers.values()]
            nest.joined_to = {base} | (nest.joined_to & {holder.part for holder in holders})
            for listener in self.on_join:
                listener(nest.spec, component, base)

    # Jaws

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
            self.delivered += nest.spec.holds is Holds.TRAY
        for listener in self.on_lay:
            listener(nest.spec, part)

    def _drop(self, jaws: SimJaws, part: int, nest: SimNest) -> None:
        """A belt takes a while to carry it out of the way of the next."""
        if self.strikes(FailureKind.STICK, jaws.spec.name, nest):
            return
        jaws.part, nest.has_had_a_part = None, True
        self.delivered += 1
        if nest.spec.holds is Holds.BELT and nest.flow is None:
            nest.flow = self._timeline.after(self._sim.leave_ms, partial(self._flow, nest))
        for listener in self.on_lay:
            listener(nest.spec, part)

    def _spill(self, jaws: SimJaws) -> None:
        self.damage.append(f"the {jaws.spec.label} dropped its part")
        self.spilled += 1

    # The robot

    def lift_of(self, target: Pose) -> Lift | None:
        """Return the map's figures for the straight move to this pose, if it gives any."""
        nest = self.inside or self._nest_at(target)
        return nest.spec.lift if nest else None

    def slips_at(self, lift: Lift) -> float | None:
        """Return how far through a straight move, from 0 to 1, the need passes the hold."""
        margin = self.margins[self.tool.spec.name] if self.tool and self.tool.part else None
        if margin is None or margin.holds(lift):
            return None
        if self.inside:  # a lift accelerates hardest as it begins
            return 0
        # Lowering brakes ever harder, from nothing at half way.
        spare = margin.hold_n / margin.mass_kg - GRAVITY
        return max(0, (1 + spare / lift.peak_acceleration) / 2)

    def slip(self) -> None:
        if self.tool and self.tool.part and self.tool.closing:
            self.lost += self.inside is None
            self.lose_part(self.tool)

    def is_near(self, poses: Container[Pose]) -> bool:
        """Tell whether the robot is at one of these, or on its way to or from one."""
        return self.bound_for in poses or (self.standing_at is None and self._came_from in poses)

    def keeps_to(self, poses: Container[Pose]) -> bool:
        """Tell whether its move is between two of these."""
        return self.bound_for in poses and self._came_from in poses

    def stand_at(self, pose: Pose | None, tool: int) -> None:
        """Put the robot somewhere without its having gone there."""
        self.standing_at = self.bound_for = pose
        self.inside, self.cups = self._nest_at(pose) if pose else None, self._by_tool.get(tool, [])
        self.entered_by = pose

    def set_off(self, origin: Pose | None, target: Pose, tool: int, *, straight: bool) -> None:
        """The robot starts to move."""
        self.cups, self.standing_at = self._by_tool.get(tool, []), None
        self._came_from = origin or self._came_from
        entered = self._nest_at(target)
        if entered and any(cup.part for cup in self.cups):
            for nest in self._gang_of(entered):
                nest.has_had_a_part = False
        if entered and not (straight and origin in _line(entered.spec, target)):
            self.damage.append(f"the tool entered the {entered.spec.label} from the side")
        if self.inside and not (straight and target in _line(self.inside.spec, self.entered_by)):
            self.damage.append(f"the tool left the {self.inside.spec.label} sideways")
        self.bound_for = target
        self.run_flows()

    def under_way(self, target: Pose) -> None:
        """The robot is a quarter of the way: far enough for a part to clear its nest."""
        if self.inside and target not in self.inside.spec.picks:
            self.lift_out()
        elif self._nest_at(target) is None:
            for name, gripper in self.grippers.items():
                if gripper.part and self.strikes(FailureKind.DROP, name, None):
                    self.lose_part(gripper)
                    self.lost += 1
                elif gripper.part and self.strikes(FailureKind.SHIFT, name, None):
                    gripper.hold = Hold.TILTED
        for nest in self.nests.values():
            guarded = nest.spec.access and target in nest.spec.all_poses
            if guarded and any(self._wiring.get(name) != value for name, value in nest.spec.access):
                self.damage.append(f"the robot went to the {nest.spec.label} without access")
        for listener in self.on_the_way:
            listener(target)

    def lift_out(self) -> None:
        nests, self.inside = self._gang_of(self.inside) if self.inside else [], None
        for nest in nests:
            self._lift_out_of(nest)

    def _lift_out_of(self, nest: SimNest) -> None:
        for name, gripper in self.grippers.items():
            if gripper.part is None or gripper.part != nest.part:
                continue
            clamped = nest.clamp is not None and nest.clamp.position is not Position.OPEN
            if clamped and gripper.closing:
                self.damage.append(f"the robot pulled at a part clamped in the {nest.spec.label}")
            if clamped or self.strikes(FailureKind.SLIP, name, nest) or not nest.yields_part():
                self.lose_part(gripper)
            else:
                nest.part, nest.crooked, nest.doubled, nest.offset_mm = None, False, False, (0, 0)
                for listener in self.on_pick:
                    listener(nest.spec, gripper.part)
        if nest.contents:
            nest.add_to_contents()
            nest.part, nest.crooked = None, False

    def arrive(self, pose: Pose) -> None:
        self.standing_at = pose
        nest = self._nest_at(pose)
        if nest is None or nest is self.inside:
            return
        self.inside, self.entered_by = nest, pose
        off_mm = nest.spec.off_centre_mm(self.offset[:3]) - nest.spec.window_mm
        if self._map_has_recipes and off_mm > self._sim.catch_mm:
            self.damage.append(f"the tool came down off the part's place in the {nest.spec.label}")
        is_loading = any(cup.part for cup in self.cups)
        for each, cup in self.lanes():
            if cup.part or each.part or not is_loading:  # or else it is an idle cup of several
                self._arrive_with(each, cup)

    def _arrive_with(self, nest: SimNest, tool: SimJaws) -> None:
        if nest.contents:
            self._arrive_among(nest, nest.contents, tool)
        elif nest.spec.holds.swallows:
            if tool.part and nest.spec.full and (nest.flow or nest.flow_stopped):
                self.damage.append(f"a part was driven into others at the {nest.spec.label}")
        elif tool.part is None:
            self.air_trips += tool.closing and nest.part is None
            if nest.part and tool.position is not Position.OPEN:
                self.damage.append(f"the jaws hit the part in the {nest.spec.label}")
        elif nest.under and nest.under.part is None:
            self.damage.append(f"a component was put onto nothing at the {nest.spec.label}")
        elif nest.part or nest.is_covered or tool.hold is Hold.DOUBLED:
            self.damage.append(f"a second part was driven into the {nest.spec.label}")
        elif nest.clamp and nest.clamp.position is not Position.OPEN:
            self.damage.append(f"a part was driven into the shut {nest.clamp.spec.label}")
        else:
            nest.part = tool.part

    def _arrive_among(self, nest: SimNest, contents: Contents, tool: SimJaws) -> None:
        aim = self._aim_at(nest)
        if tool.part:
            if not contents.lower(aim):
                self.damage.append(f"a part was driven into another in the {nest.spec.label}")
            nest.part, nest.brought_to = tool.part, aim
        elif tool.position is Position.OPEN:
            nest.part = self.new_part() if contents.reach(aim) else None
        elif contents.count is None:
            self.damage.append(f"shut jaws were driven into the {nest.spec.label}")
        else:
            contents.press(aim)

    def _nest_at(self, pose: Pose) -> SimNest | None:
        return self._by_pick.get(pose.name)

    # Feeders and conveyors

    def run_flows(self, *, beside_the_robot: bool = False) -> None:
        """Let parts come and go wherever the robot is not, as a zone interlock would."""
        for nest in self._flowing:
            spec = nest.spec
            wanted = nest.part is None if spec.parts_arrive else nest.part is not None
            if not wanted or nest.flow or nest.flow_stopped or nest.contents:
                continue
            if not self.has_the_tool(nest) and (
                beside_the_robot or self.bound_for not in spec.poses
            ):
                ms = self._sim.arrive_ms if spec.parts_arrive else self._sim.leave_ms
                nest.flow = self._timeline.after(ms, partial(self._flow, nest))

    def switch_flow(self, nest: SimNest, *, stopped: bool) -> None:
        nest.flow_stopped = stopped
        if nest.flow:
            nest.flow.cancel()
            nest.flow = None
        self.run_flows()

    def _flow(self, nest: SimNest) -> None:
        nest.flow = None
        if self.has_the_tool(nest):
            return
        if nest.spec.parts_arrive:
            nest.part = nest.part or self.new_part()
        elif nest.part:
            nest.part, nest.crooked = None, False
            self.delivered += 1


def _line(nest: Nest, pick: Pose | None) -> tuple[Pose, ...]:
    """Return the approach, pick and retreat of the side that has this pick pose."""
    return nest.regrip if pick in nest.regrip else nest.poses


def _taught(nest: Nest) -> Nest:
    """Stand in for poses that a leading robot keeps to itself, or that no robot goes to."""
    above, down = Pose(f"{nest.name} approach", 0), Pose(f"{nest.name} pick", 0)
    return nest if nest.poses else replace(nest, poses=(above, down, above))
