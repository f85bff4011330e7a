"""Sorts a trial's scenarios by what the failures did."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from cellctl.proving.record import words
from cellctl.proving.trials.results import Outcome, Report, Result, Trap


def alike_misses(report: Report) -> list[list[Result]]:
    """One missing sensor can be behind dozens of misses, so its advice is given once."""
    alike: dict[tuple[str, bool, str], list[Result]] = defaultdict(list)
    for miss in sorted(report.misses, key=lambda miss: bool(miss.accepted)):
        alike[miss.accepted, miss.unavoidable, miss.advice].append(miss)
    return list(alike.values())


def traps_by_ensure(report: Report) -> list[list[Trap]]:
    by_ensure: dict[str, list[Trap]] = defaultdict(list)
    for result in report.results:
        if result.outcome is Outcome.TRAPPED and result.trap:
            by_ensure[result.trap.line].append(result.trap)
    return sorted(by_ensure.values(), key=len, reverse=True)


def soonest_median_latest(traps: Sequence[Trap]) -> tuple[float, float, float]:
    times_ms = [trap.after_ms for trap in traps]
    return min(times_ms), median(times_ms), max(times_ms)


def unmodelled(report: Report) -> list[str]:
    signals = report.cellmap.signals
    return [signals[name].source if name in signals else name for name in report.unmodelled]


def latent(report: Report) -> list[str]:
    return [
        f"{failure.text}: from {_spans(result.step or 0 for result in results)}"
        for failure, results in report.latent.items()
    ]


def unfired(report: Report) -> list[str]:
    steps: dict[str, list[int]] = defaultdict(list)
    random = []
    for result in report.results:
        if result.outcome is Outcome.UNFIRED:
            if result.id.startswith("random:"):
                random.append(f"{result.id}: {words.scenario(result)}")
            elif result.step:
                steps[result.failures[0].text].append(result.step)
    return [f"{text}: {_spans(numbers)}" for text, numbers in steps.items()] + random


def _spans(steps: Iterable[int]) -> str:
    """Write 1, 2, 3 and 7 as `steps 1 to 3, 7`."""
    numbers = set(steps)
    firsts = sorted(n for n in numbers if n - 1 not in numbers)
    lasts = sorted(n for n in numbers if n + 1 not in numbers)
    spans = (str(a) if a == b else f"{a} to {b}" for a, b in zip(firsts, lasts, strict=True))
    return ("step " if len(numbers) == 1 else "steps ") + ", ".join(spans)
