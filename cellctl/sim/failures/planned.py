"""The failures of the map's `sim.failures` that wait for a load."""

import random
from collections.abc import Iterable

from cellctl.model.settings.simulation import PlannedFailure
from cellctl.sim.failures.injection import Failures


class PlannedFailures:
    def __init__(
        self, plans: Iterable[PlannedFailure], failures: Failures, dice: random.Random
    ) -> None:
        self._plans = list(plans)
        self._failures = failures
        self._dice = dice
        self._loads = 0

    def after_load(self, *_: object) -> None:
        self._loads += 1
        for plan in list(self._plans):
            if self._is_due(plan) and self._failures.inject(plan.kind, plan.target):
                self._plans = [p for p in self._plans if p is not plan or plan.chance]

    def _is_due(self, plan: PlannedFailure) -> bool:
        if plan.chance is not None:
            return self._dice.random() < plan.chance
        return plan.after_loads is not None and self._loads >= plan.after_loads
