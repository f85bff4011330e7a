"""The verbs by which a program asks a service outside the cell, and tells people what it found."""

import json
from typing import Any

from cellctl.checks import Check
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.memory import MAX_VALUE_BYTES, as_json
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause, Readings, Verdict
from cellctl.model.devices import HttpDevice
from cellctl.model.errors import look_up
from cellctl.model.steps.calls import MOST_BYTES, Call, Response
from cellctl.model.steps.events import Kind
from cellctl.model.steps.start import CycleStart

GRACE_US = 100_000  # past the time limit, for the driver's own word on it


class Services:
    def __init__(self, plane: Backplane, start: CycleStart) -> None:
        self._plane = plane
        self._last_call = start.last_call
        self.shown: dict[str, Any] = {}  # by topic
        self.shown_at: dict[str, tuple[int, int]] = {}  # the event, and its time

    def save(self, start: CycleStart) -> None:
        start.last_call = self._last_call

    async def call(self, task: Task, name: str, body: Any) -> Response:
        agenda, packml = self._plane.agenda, self._plane.packml
        services = {n: d for n, d in self._plane.map.devices.items() if isinstance(d, HttpDevice)}
        device = look_up("http device", name, services)
        task.claim(("device", name), f'the device "{name}"')
        request = json.loads(as_json(f"the call to {name}", body, MOST_BYTES))
        self._last_call = number = self._last_call + 1
        agenda.calls.append(Call(number, name, request))
        limit_us = task.now_us + device.answer_ms * 1000 + GRACE_US
        disturbances = packml.disturbances
        while True:
            await task.pause(f"an answer from {name}", limit_us)
            if packml.disturbances != disturbances:  # whatever it saw, a hand may have moved since
                return Response(None, "the cell was held meanwhile")
            if result := next((each for each in agenda.answers if each.id == number), None):
                agenda.acted()
                # A copy, so that the program cannot change what the journal is about to record.
                return Response(json.loads(json.dumps(result.body)), result.problem)
            if task.now_us >= limit_us:
                return Response(None, f"no answer within {device.answer_ms} ms")

    def undisturbed(self) -> Check:
        packml, disturbances = self._plane.packml, self._plane.packml.disturbances

        def evaluate(readings: Readings) -> Verdict:
            return Verdict(packml.disturbances == disturbances, (), Cause("scene_disturbed", ""))

        return Check("no hold since the last look", (), evaluate)

    def show(self, topic: str, data: Any) -> None:
        agenda = self._plane.agenda
        self.shown[topic] = json.loads(as_json(f'cell.show("{topic}")', data, MAX_VALUE_BYTES))
        agenda.emit(Kind.SHOWN, topic=topic, data=self.shown[topic])
        self.shown_at[topic] = agenda.last_event, agenda.now_us
