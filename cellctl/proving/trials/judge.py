"""A bench that also looks at the simulator's truth, and notes every harm."""

import json
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from cellctl.engine import Program
from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Holds
from cellctl.model.parts.part import Change, Part
from cellctl.model.robot.handshake import Register
from cellctl.model.signals import show
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Step
from cellctl.proving.bench import Bench
from cellctl.proving.trials.results import Harm
from cellctl.recording import Picture


class JudgedBench(Bench):
    def __init__(self, cellmap: CellMap, program: Program | None, seed: int) -> None:
        self.actions: list[tuple[int, str, str]] = []  # count of steps so far, where, what
        self.acted_us = 0
        self.deliveries_us: list[int] = []
        self.completions_us: list[int] = []
        self.on_step: Callable[[], object] = lambda: None
        self.on_action: Callable[[], object] = lambda: None
        self.retries_us: list[int] = []
        self.fault_times_us: list[int] = []
        self.harms: dict[Harm, tuple[int, str]] = {}  # when each first showed, and in what words
        self._picture = Picture()
        self._miscounted: set[str] = set()  # stacks, at their latest proved handover
        self._pose = ""
        self._history = 0  # a hash of every write and event so far, with its time
        self._damage = self._spilled = 0
        # The engine sets `robot_clear` as part of a move.
        self._driven = cellmap.driven | {each.robot_clear for each in cellmap.machines.values()}
        self.longest_cycle_us = 1000 * max(
            (m.cycle_ms for m in cellmap.machines.values()), default=0
        )
        self.signals, self.places = cellmap.signals, cellmap.places
        self.stale_us = 1000 * max(
            (device.stale_ms for device in cellmap.devices.values()), default=0
        )
        super().__init__(cellmap, program, seed=seed)
        self.steps, self.scan_us = self._steps, self._scan_us

    @property
    def now_us(self) -> int:
        return self._now_us

    @property
    def has_deadline(self) -> bool:
        """Whether the engine will do something at a set time, such as give up on an ensure."""
        return self._steps[-1].deadline_us is not None or bool(self._steps[-1].awaited_reads)

    @property
    def state(self) -> str:
        return self._scanner.engine.state

    def run_to_step(self, count: int) -> None:
        """Run until the engine has taken that many steps in all."""
        self.run_until(lambda: len(self._steps) >= count, limit_s=math.inf)

    def _turn(self, now_us: int) -> None:
        super()._turn(now_us)
        mechanics = self.world.mechanics
        if self.state == "suspended":  # the program has finished its proofs, wherever it stands
            mechanics.run_flows(beside_the_robot=True)
        if len(mechanics.damage) > self._damage:
            for text in mechanics.damage[self._damage :]:
                spilled = mechanics.spilled > self._spilled and text.endswith("dropped its part")
                self.note(Harm.SILENT_LOSS if spilled else Harm.COLLISION, text)
            self._damage, self._spilled = len(mechanics.damage), mechanics.spilled
        if mechanics.air_trips:
            self.note(Harm.AIR_CARRIED, "the robot took empty jaws to a nest as if to load it")

    def _take(self, step: Step) -> None:
        super()._take(step)
        self.on_step()
        step.consulted = None  # only a recorder asks, and it is most of a step's size
        if step.writes or step.events:
            kinds = (kind for _, kind, _ in step.events)
            self._history = hash((self._history, self._now_us, *step.writes, *kinds))
        for _, kind, data in step.events:
            before = self._picture.parts.get(data["id"]) if kind is Kind.CUSTODY else None
            self._picture.follow(kind, data)
            if before and data["change"] == Change.HANDED_OVER:
                self._check_handover(before, data["owner"])
            elif kind is Kind.FAULT_RAISED:
                self.fault_times_us.append(self._now_us)
            elif kind is Kind.CYCLE_ENDED and data["outcome"] == "completed":
                self.completions_us.append(self._now_us)
            elif kind is Kind.PHASE and data["phase"] == "recover":
                self.retries_us.append(self._now_us)
            elif kind is Kind.INTENT:
                label = self._map.jaws[data["jaws"]].label
                self._act(
                    f"{'close' if data['action'] == 'grip' else 'open'} the {label}{self._pose}"
                )
        for write in step.writes if step.cycle is not None else ():
            if write.signal == Register.POSE:
                pose = self._map.poses_by_number[int(write.raw)].name
                self._act(f"move to {pose}")
                self._pose = f" at {pose}"
                self.compare_ledger(self._map.grippers)
            elif write.signal not in self._driven:
                value = self._map.signals[write.signal].to_logical(write.raw)
                self._act(f"set {write.signal} {show(value) if isinstance(value, bool) else ''}")

    def _act(self, action: str) -> None:
        self.actions.append((len(self._steps), self._picture.step, action.strip()))
        self.acted_us = self._now_us
        self.on_action()

    def situation(self) -> Hashable:
        """Return all that decides how the run goes on, but for the clock and the parts' numbers."""
        parts = frozenset(replace(part, id=0) for part in self._picture.parts.values())
        memory = json.dumps(self._picture.memory, sort_keys=True)
        return self._scanner.engine.situation(), parts, memory, self.world.situation()

    def exact_state(self) -> Hashable:
        """Return the situation with the clock, the run's whole past, and what is due next."""
        readings = self._scanner.engine.readings(), *self._steps[-1].frame.fresh_as_of.items()
        return self._now_us, self._history, self.situation(), readings, self.world.timetable

    def _check_handover(self, before: Part, taker: str) -> None:
        self._check_stacks({before.owner, taker})
        nest = self._map.nests.get(taker)
        if not (self.world.has_part(taker) or (nest and nest.holds is not Holds.ONE)):
            label = self._map.places[taker].label
            self.note(Harm.WRONG_LEDGER, f"a part was booked to the empty {label}")
        elif nest and nest.parts_leave:
            self.deliveries_us.append(self._now_us)

    def _check_stacks(self, places: set[str | None]) -> None:
        """A hand may beat a program's last look. It must not go on to a second handover, though."""
        for name in (name for name in self.world.counts if name in places):
            if not (wrong := self._miscount(name)):
                self._miscounted.discard(name)
            elif name in self._miscounted:
                self.note(Harm.WRONG_LEDGER, wrong)
            else:
                self._miscounted.add(name)

    def _miscount(self, stack: str) -> str | None:
        status = self._scanner.status(self._now_us, with_signals=False)
        place = next(place for place in status.places if place.name == stack)
        booked, standing = (place.count or 0) + (place.part is not None), self.world.counts[stack]
        if booked == standing:
            return None
        return f"the {place.label} has {standing} parts, though {booked} are booked"

    def compare_ledger(self, places: Iterable[str]) -> None:
        """Note each place at which the ledger is sure, and wrong."""
        parts, world = self._picture.parts.values(), self.world
        unsure = {name for p in parts if p.uncertain or p.toward for name in (p.owner, p.toward)}
        carried = {world.serial(name) for name in self._map.grippers}
        for name in places:
            nest, booked = self._map.nests.get(name), any(part.owner == name for part in parts)
            if nest and nest.holds is not Holds.ONE:
                if name in world.counts.keys() - unsure and (wrong := self._miscount(name)):
                    self.note(Harm.WRONG_LEDGER, wrong)
                continue
            # A feeder or a conveyor changes its nest by right; a load has its part in two places.
            exempt = nest and (nest.parts_arrive or nest.parts_leave)
            if nest and world.has_part(name) and world.serial(name) in carried:
                exempt = True
            if exempt or name in unsure or booked == world.has_part(name):
                continue
            label = self._map.places[name].label
            if booked and nest is None:
                self.note(Harm.AIR_CARRIED, f"the robot moved on with the {label} empty")
            else:
                truth = (
                    "is empty, though booked as full" if booked else "has a part that is unbooked"
                )
                self.note(Harm.WRONG_LEDGER, f"the {label} {truth}")

    @property
    def doubts_a_part(self) -> bool:
        return any(part.uncertain for part in self._picture.parts.values())

    def note(self, harm: Harm, text: str) -> None:
        self.harms.setdefault(harm, (self._now_us, text))
