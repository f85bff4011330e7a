"""A whole trial, from the good run to its report."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cellctl.config import load_program
from cellctl.journal import Journal
from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Jaws, Nest
from cellctl.model.errors import InputError, suggest
from cellctl.proving.fingerprint import fingerprint
from cellctl.proving.stored_run import run_to_store
from cellctl.proving.trials.advice import advise
from cellctl.proving.trials.good_run import observe
from cellctl.proving.trials.playing import Played, play, up_to
from cellctl.proving.trials.results import Harm, Outcome, Report, Result
from cellctl.proving.trials.scenarios import (
    Scenario,
    at_random,
    at_step,
    equivalence,
    every_pair,
    every_single,
)
from cellctl.proving.trials.workers import play_all
from cellctl.sim.equipment.sensors import sensors_of

MAX_RANDOM = 1_000_000

Progress = Callable[[int, int], None]  # runs done, and in all


class Trial:
    def __init__(self, cellmap: CellMap, seed: int) -> None:
        self._map = cellmap
        self._seed = seed
        self._fingerprint = fingerprint(cellmap)
        self._good = observe(cellmap, None, seed)
        for nest in self._good.unvisited:
            if f"unvisited:{nest}" not in cellmap.acceptance.accept:
                if operation := cellmap.nests[nest].operation:
                    raise InputError(
                        f"The good cycles never go into {nest}, so no part has {operation}. See "
                        'that the program tends it, and that it "requires" any operation that '
                        f'comes before. Or raise trial.cycles, or accept "unvisited:{nest}".'
                    )
                raise InputError(
                    f"The first {cellmap.acceptance.cycles} cycles never go into {nest}, so a pass "
                    f'would say nothing of it. Raise trial.cycles, or accept "unvisited:{nest}".'
                )

    def singles(self) -> list[Scenario]:
        return every_single(self._map, self._good)

    def pairs(self, singles: Report) -> list[Scenario]:
        return every_pair(self._map, self._good, singles)

    def scenario(self, scenario_id: str) -> Scenario:
        """Find one by its id, in which the step may also go by its number in the record."""
        if match := re.fullmatch(r"random:(-?\d{1,18}):(\d{1,18})", scenario_id):
            return at_random(self._map, self._good, int(match[1]), int(match[2]))
        names, _, where = scenario_id.rpartition("@")
        singles = self.singles()
        failures = {each.id.rpartition("@")[0]: each.failures[0][1] for each in singles}
        step = next((s for s in self._good.steps if where in (s.name, str(s.number))), None)
        if step is None or not failures.keys() >= set(names.split("+")):
            hint = suggest(scenario_id, (each.id for each in singles))
            raise InputError(f'There is no scenario "{scenario_id}"{hint}')
        return at_step(step, *(failures[name] for name in names.split("+")))

    def randoms(self, count: int) -> list[Scenario]:
        if count > MAX_RANDOM:
            raise InputError(f"A trial takes at most {MAX_RANDOM:,} random scenarios.")
        return [at_random(self._map, self._good, self._seed, n) for n in range(1, count + 1)]

    def run(
        self, scenarios: Sequence[Scenario], jobs: int | None, progress: Progress, *, complete: bool
    ) -> Report:
        # Of scenarios that cannot differ, the one at the latest step is run.
        runs = {equivalence(s, self._good): s for s in sorted(scenarios, key=lambda s: s.step)}
        played: dict[Hashable, Played] = {}
        progress(0, len(runs))
        for scenario, end in play_all(self._map, self._seed, self._good, [*runs.values()], jobs):
            played[equivalence(scenario, self._good)] = end
            progress(len(played), len(runs))
        results = [self._result(s, played[equivalence(s, self._good)]) for s in scenarios]
        return self._report(results, len(runs), complete=complete)

    def run_alone(self, scenario_id: str, db: Path) -> Report:
        """Run one scenario, and leave its recording in a new journal."""
        scenario = self.scenario(scenario_id)
        if db.exists() and db.stat().st_size:
            raise InputError(f"{db} exists; give --db a new file for the recording.")
        bench = up_to(self._map, None, self._seed, self._good.moments[scenario.step][0])
        result = self._result(scenario, play(bench, scenario, self._good, {})[0])
        cellmap, began = self._map, datetime.now(UTC)
        run = run_to_store(cellmap, load_program(cellmap).text)
        with Journal.open(db, create=True) as journal:
            journal.claim(cellmap.cell, "simulated")
            journal.begin_run(run)
            journal.write(
                [(s, began + timedelta(microseconds=s.frame.now_us)) for s in bench.steps]
            )
        return self._report([result], 1, complete=False)

    def _result(self, scenario: Scenario, played: Played) -> Result:
        failures = [failure for _, failure in scenario.failures]
        step = None if scenario.random else self._good.steps[scenario.step - 1]
        result = Result(
            id=scenario.id,
            failures=failures,
            step=step.number if step and len(failures) == 1 else None,
            outcome=played.outcome,
            trap=played.trap,
            harms=[harm for harm, _ in played.harms],
        )
        if played.outcome is not Outcome.MISSED:
            return result
        cause = " and ".join(failure.text for failure in failures)
        when = f" from step {step.number} ({step.action})" if step else ""
        harm, text = played.harms[0]
        return replace(
            result,
            story=f"With {cause}{when}, {text}.",
            advice=advise(self._map, failures, harm, played.sign),
            unavoidable=played.sign is None and harm not in (Harm.DEAD_END, Harm.SILENT_STALL),
            accepted=self._map.acceptance.accept.get(scenario.id, ""),
        )

    def _report(self, results: list[Result], runs: int, *, complete: bool) -> Report:
        good, missed = self._good, {r.id for r in results if r.outcome is Outcome.MISSED}
        missed |= {f"unvisited:{nest}" for nest in good.unvisited}
        accepts = self._map.acceptance.accept
        unjudged = {name: accepts.get(f"unjudged:{name}", "") for name in _unjudged(self._map)}
        missed |= {f"unjudged:{name}" for name in unjudged}
        # Only a trial of its own kind can tell that a combination is no longer a miss.
        accepted = [n for n in accepts if complete and not n.startswith("random:") and "+" not in n]
        # The simulator drives these, even if a good cycle never moves them.
        things: list[Nest | Jaws] = [*self._map.nests.values(), *self._map.jaws.values()]
        driven = {name for thing in things for name in sensors_of(thing)}
        driven |= {name for machine in self._map.machines.values() for name in machine.inputs}
        return Report(
            cellmap=self._map,
            fingerprint=self._fingerprint,
            seed=self._seed,
            complete=complete,
            steps=good.steps,
            results=results,
            runs=runs,
            cycle_ms=good.cycle_ms,
            phases_ms=good.phases_ms,
            proofs=good.proofs,
            unreached=good.unreached,
            unmodelled=[
                n for n, trace in good.traces.items() if len(trace) == 1 and n not in driven
            ],
            unused_accepts=[name for name in accepted if name not in missed],
            unjudged=unjudged,
        )


def _unjudged(cellmap: CellMap) -> list[str]:
    """Return the outputs that a program may set, and of whose harm the map says nothing."""
    declared = cellmap.machines_by_output.keys() | cellmap.interlocks.keys()
    settable = (
        name for name in cellmap.free_outputs if not cellmap.signals[name].on_stop_undecided
    )
    return [name for name in settable if name not in declared]
