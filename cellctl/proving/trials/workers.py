"""Plays scenarios on every core."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from cellctl.config import parse_map
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError
from cellctl.proving.trials.good_run import GoodRun
from cellctl.proving.trials.judge import JudgedBench
from cellctl.proving.trials.playing import Played, play, up_to
from cellctl.proving.trials.scenarios import Scenario
from cellctl.proving.worlds import hook_failed

STEP_CPU_S = 10  # for one step of the engine, which takes well under a millisecond
BATCH = 16  # scenarios that a worker is handed at a time


@dataclass(frozen=True, slots=True)
class _Batch:
    map_text: str
    map_path: Path
    seed: int
    good: GoodRun
    scenarios: Sequence[Scenario]  # all at one step


def play_all(
    cellmap: CellMap, seed: int, good: GoodRun, scenarios: Sequence[Scenario], jobs: int | None
) -> Iterator[tuple[Scenario, Played]]:
    """Yield each scenario with its end, in no particular order."""
    batches = []
    for _, at_step in groupby(sorted(scenarios, key=lambda s: s.step), key=lambda s: s.step):
        group = list(at_step)
        for start in range(0, len(group), BATCH):
            batches.append(
                _Batch(cellmap.text, cellmap.path, seed, good, group[start : start + BATCH])
            )
    if not batches:
        return
    workers = min(jobs or _cores(), len(batches), 61)  # 61 is the most that Windows can wait on
    # Fresh processes, since the caller may have threads and a worker forks.
    with multiprocessing.get_context("spawn").Pool(workers, _quieten) as pool:
        for played in pool.imap_unordered(_play_batch, batches):
            yield from played


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _quieten() -> None:
    """A program that prints would do so thousands of times. Ctrl-C is the parent's to handle."""
    sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 (for the life of the process)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


_parse = cache(parse_map)


@cache
def _good_bench(map_text: str, map_path: Path, seed: int) -> JudgedBench:
    """Return this worker's one good run. Batches come in order of step, so it only goes on."""
    return up_to(_parse(map_text, map_path), None, seed, 0)


def _play_batch(batch: _Batch) -> list[tuple[Scenario, Played]]:
    count, _ = batch.good.moments[batch.scenarios[0].step]
    if not hasattr(os, "fork"):
        prepare = partial(up_to, _parse(batch.map_text, batch.map_path), None, batch.seed, count)
        return [(s, _guarded(partial(play, prepare(), s, batch.good))) for s in batch.scenarios]
    # A coroutine cannot be copied, but a process can.
    bench = _good_bench(batch.map_text, batch.map_path, batch.seed)
    bench.run_to_step(count)
    return [(s, _in_a_copy(bench, s, batch.good)) for s in batch.scenarios]


def _guarded(action: Callable[[], Played]) -> Played:
    try:
        return action()
    except InputError:
        raise
    except Exception as error:  # the engine keeps a program's errors, so this is the hook's
        raise hook_failed(error) from None


def _in_a_copy(bench: JudgedBench, scenario: Scenario, good: GoodRun) -> Played:
    if sys.platform == "win32":
        raise NotImplementedError
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        # The timer's signal ends the process, whatever the program is doing.
        bench.on_step = partial(signal.setitimer, signal.ITIMER_VIRTUAL, STEP_CPU_S)
        bench.on_step()
        gc.disable()  # a collection would copy every page of the parent's
        try:
            with os.fdopen(writer, "wb") as pipe:
                try:
                    pickle.dump(_guarded(partial(play, bench, scenario, good)), pipe)
                except InputError as error:
                    pickle.dump(InputError(str(error)), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    if not answer:
        raise InputError(f"In {scenario.id}, the program or hook loops without awaiting, or exits.")
    played: Played | InputError = pickle.loads(answer)
    if isinstance(played, InputError):
        raise played
    return played
