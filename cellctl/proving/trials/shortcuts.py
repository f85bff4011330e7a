"""Ends a run as soon as what is left of it has been seen before."""

from collections.abc import Mapping
from typing import NamedTuple

from cellctl.proving.trials.good_run import GoodRun
from cellctl.proving.trials.judge import JudgedBench
from cellctl.proving.trials.results import Outcome, Trap

ACTIONS_TO_REJOIN = 2  # in a row, so that the time between two is covered as well
ACTIONS_TO_FOLLOW = 6  # in a row, so that it no longer matters when the failure began


class Ending(NamedTuple):
    """How a run ended that did no harm."""

    outcome: Outcome
    trap: Trap | None
    shown_us: int  # the time from which the trap's `after_ms` counts


class Shortcuts:
    """Looks at a run as each of its actions goes out.

    It has *rejoined* the good run if its failures are over, and it is in a situation of that run.
    It has *merged* with an earlier run of the same failures, from an earlier step, if neither has
    noticed them yet, and both are in the very same state at the very same time. It has too if it
    has followed that run for several actions: at the same times, or at any if that one's failure
    stayed latent.
    """

    def __init__(self, bench: JudgedBench, good: GoodRun, endings: Mapping[int, Ending]) -> None:
        self._bench = bench
        self._situations = good.situations
        self._endings = endings
        self._in_a_row = self._followed = 0
        self.states: list[int] = []  # those that it has passed through
        self.situations: list[int] = []  # likewise, whatever the time
        self.merged: Ending | None = None
        bench.on_action = self._look
        self._look_for_a_merge()  # a jam, for one, is the same whenever it came

    @property
    def has_rejoined(self) -> bool:
        return self._in_a_row >= ACTIONS_TO_REJOIN

    def _look(self) -> None:
        bench, failures = self._bench, self._bench.world.failures
        is_over = not (failures.armed or failures.repairs() or bench.world.is_meddled_with)
        is_alike = is_over and bool(self._situations) and bench.situation() in self._situations
        self._in_a_row = self._in_a_row + 1 if is_alike else 0
        if not is_over:
            self._look_for_a_merge()

    def _look_for_a_merge(self) -> None:
        bench, failures = self._bench, self._bench.world.failures
        if bench.faults or bench.harms or self.merged or bench.asked_us is not None:
            return
        situation = hash((bench.situation(), *failures.struck, *sorted(failures.armed)))
        stage = hash((situation, bench.progress()))
        self.states.append(hash((stage, bench.timing())))
        self.merged = self._endings.get(self.states[-1])
        if self._situations and not self.merged:
            self.situations.append(situation)
            self.states.append(stage)
            earlier = self._endings.get(stage) or self._endings.get(situation)
            self._followed = self._followed + 1 if earlier else 0
            self.merged = earlier if self._followed >= ACTIONS_TO_FOLLOW else None
