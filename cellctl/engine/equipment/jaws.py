"""The jaws of a gripper or a clamp. Whether they may move is for the caller to say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import Any

from cellctl import ensures
from cellctl.checks import Check, has_let_go, holding, is_open
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.equipment.robot.robot import Robot
from cellctl.engine.equipment.unit import Need, Unit
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause, Readings, Verdict
from cellctl.model.equipment import Jaws
from cellctl.model.signals import Value, numeric
from cellctl.model.steps.events import Kind


@dataclass
class _State:
    commanded: bool | None = None  # since Start; True is closed
    proved: bool | None = None  # where they have come to rest since that command


class JawsUnit(Unit[_State]):
    kind = "jaws"

    def __init__(self, plane: Backplane, spec: Jaws, robot: Robot[Any]) -> None:
        super().__init__(plane, spec.name, spec.label, _State())
        self.spec = spec
        self._robot = robot
        self.gang: Sequence[JawsUnit] = (self,)  # those that open and close with them

    def on_changeover(self) -> None:
        self.spec = self._plane.map.jaws[self.name]

    def claim(self, task: Task) -> None:
        for each in self.gang:
            task.claim(each, f"the {each.label}")

    def note_command(self, *, closing: bool) -> None:
        self._state = _State(commanded=closing)

    @property
    def commanded(self) -> bool | None:
        return self._state.commanded

    @property
    def proved(self) -> bool | None:
        return self._state.proved

    @property
    def valve_is_shut(self) -> bool:
        return self._image.value(self.spec.open or self.spec.close) != bool(self.spec.open)

    @property
    def stroke_us(self) -> int:
        """How long after their valve they may still be moving."""
        return 1000 * (self.spec.travel_ms + self.spec.dwell_ms)

    def may_be_moving(self, now_us: int) -> bool:
        is_early = now_us < (self._image.changed_us(self.spec.close) or 0) + self.stroke_us
        return is_early and not self._image.proves(is_open(self.spec) | holding(self.spec))

    def describe(self) -> str:
        states = {"open": is_open, "holding": holding, "empty": has_let_go}
        passing = (name for name, check in states.items() if self._image.passes(check(self.spec)))
        return next(passing, "unknown")

    def on_start(self) -> None:
        self._state = _State()

    def audit(self) -> None:
        state = self._state
        if state.proved is not None or not self._plane.packml.running or self._robot.works_the_jaws:
            return
        if state.commanded is not True and self._image.passes(is_open(self.spec)):
            state.proved = False
        elif state.commanded is not False and self._image.passes(holding(self.spec)):
            state.proved = True

    def to_resume(self) -> Iterator[Need]:
        if self.proved is False and not self._plane.mode.recovery:
            yield is_open(self.spec)
        restored = self._plane.outputs.to_restore.keys()
        if self.commanded is False and not restored.isdisjoint(self.spec.outputs):
            yield has_let_go(self.spec)  # Resume opens their valve again, which must drop nothing

    def shut(self) -> Check:
        """Return the proof that they have closed, on a part or on nothing."""
        return holding(self.spec) | (has_let_go(self.spec) & ~is_open(self.spec))

    def jammed(self, *, part_way: bool = False) -> Check:
        """Return the proof that they have not followed their valve shut, so hold nothing.

        Jaws that have come `part_way` may have met a part, which the caller must rule out.
        """
        held = holding(self.spec)

        def evaluate(readings: Readings) -> Verdict:
            verdict = held.evaluate(readings)
            code = verdict.cause.code
            stuck = (verdict.failed and code == "jaws_stuck") or (
                part_way and code == "jaws_between"
            )
            return Verdict(
                None if code == "signal_unknown" else stuck, verdict.evidence, verdict.cause
            )

        return Check(f"{self.label} jammed", held.signals, evaluate)

    def as_if_holding(self) -> dict[str, Value]:
        """For a dry cycle, return what their sensors would show if a part had stopped them."""
        jaws = self.spec
        real = {role: self._image.real.sample(name).value for role, name in jaws.signals.items()}
        if not self._image.value(jaws.close) or (jaws.opened and real["opened"] is not False):
            return {}
        shown: dict[str, Value] = {"finger": True, "beam": True, "overtravel": False}
        if real.get("overtravel") or not jaws.overtravel:
            shown["closed"] = True
        if (position := jaws.position) and (width := real["position"]) is not None:
            if abs(numeric(width) - position.empty) > max(
                abs(end - position.empty) for end in position.part
            ):
                return {}
            shown["position"] = sum(position.part) / 2
        if jaws.current:
            shown["current"] = jaws.current.hold
        if jaws.vacuum:
            shown["vacuum"] = jaws.vacuum.hold
        return {jaws.signals[role]: value for role, value in shown.items() if role in real}

    async def open(self, task: Task, proof: Check | None) -> None:
        await self.switch(task, closing=False, proof=proof)
        await task.ensure(reduce(and_, (is_open(each.spec) for each in self.gang)))

    async def switch(
        self, task: Task, *, closing: bool, proof: Check | None = None, wide: bool = False
    ) -> None:
        """Journal the intent, work the valve while `proof` holds, and give the jaws their time."""
        plane, jaws = self._plane, self.spec
        wanted = {jaws.wide: wide} if jaws.wide and not closing else {}
        for each in self.gang:
            wanted |= each.spec.solenoids(closing=closing)
        values = {name: plane.map.signals[name].to_raw(value) for name, value in wanted.items()}
        action = "grip" if closing else "release"
        moves = self._image.value(jaws.close) != closing
        while True:
            if proof is not None:
                await task.ensure(proof)
            async with task.watching([] if proof is None else [proof]):
                plane.agenda.emit(Kind.INTENT, jaws=jaws.name, action=action)
                await task.until_logged()
            for each in self.gang:
                each.note_command(closing=closing)
            if await self._robot.switch(task, jaws, values, closing):
                break
        devices = {plane.map.signals[n].device for each in self.gang for n in each.spec.sensors}
        arrivals = [each.arrival(closing=closing) for each in self.gang]
        if None in arrivals:
            await task.dwell(jaws.travel_ms * 1000, devices)
        else:
            arrived = reduce(and_, (each for each in arrivals if each is not None))
            began_us, hold_id = task.now_us, plane.packml.hold_id
            denial = await ensures.denied(task, arrived, jaws.travel_ms * 1000, began_us)
            if denial is None and moves and plane.packml.hold_id == hold_id:
                took_ms = (task.now_us - began_us) // 1000
                plane.record(Kind.STROKE, jaws=jaws.name, action=action, took_ms=took_ms)
        # Fingers ring, and jaws that close on nothing pass the part's size on their way.
        await task.dwell(jaws.dwell_ms * 1000, devices)
        if closing:
            await self._until_steady(task, devices)

    def arrival(self, *, closing: bool) -> Check | None:
        """Return what shows the end of the stroke, or None if only time can tell."""
        jaws = self.spec
        if not closing:
            return is_open(jaws) if jaws.opened or jaws.position or jaws.vacuum else None
        if jaws.closed or jaws.position:
            return self.shut()
        # A motor draws current while it travels too, so that alone says nothing of arrival.
        return holding(jaws) if jaws.finger or jaws.vacuum else None

    async def _until_steady(self, task: Task, devices: set[str]) -> None:
        """Return when the evidence of the grip, whatever it says, has stayed the same a while."""
        image, jaws, checks = self._image, self.spec, [holding(each.spec) for each in self.gang]
        began_us = since_us = task.now_us
        last: object = None
        while True:
            seen = [image.passes(check) or image.judge(check).cause.code for check in checks]
            if seen != last:
                last, since_us = seen, task.now_us
            steady_us = max(since_us, task.resumed_us) + jaws.steady_ms * 1000
            if all([image.is_read_after(each, steady_us) for each in devices]):  # noqa: C419 (ask all)
                return
            if since_us > max(began_us, task.resumed_us) + jaws.travel_ms * 1000:
                findings = [found for check in checks for found in image.judge(check).findings]
                await task.fault(Cause("grip_unsteady", jaws.label), findings)
            else:
                await task.pause(f"the sensors of the {jaws.label} to be steady")
