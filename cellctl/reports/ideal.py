"""The ideal time of completed cycles, each by the map of the run that made it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from cellctl.journal.tally import CLOCK_JITTER_S, Measure, Sums
from cellctl.reports.distribution import Distribution
from cellctl.reports.figures import IDEAL
from cellctl.reports.plant_time import Window
from cellctl.reports.site import Site

_IDEAL_PERCENTILE = 10


def add_ideal_time(site: Site, pieces: Sequence[tuple[Window, str, Sums]]) -> dict[str, Any]:
    """Add its ideal time to the sums of each window and recipe. Return what judged the period."""
    worked = [(window, recipe, sums) for window, recipe, sums in pieces if _completed(sums)]
    if not worked:
        return _described(site.settings.ideal_cycle_ms, "map")
    fastest_ms = _fastest_ms(worked)
    used: set[int | None] = set()
    weighed = _weights(site, [window for window, _, _ in worked])
    for (_, recipe, sums), weights in zip(worked, weighed, strict=True):
        weighted_ms = sum((ideal_ms or fastest_ms[recipe]) * n for ideal_ms, n in weights.items())
        sums[IDEAL] = {"": round(weighted_ms * _completed(sums) / weights.total())}
        used |= weights.keys()
    stated = sorted(filter(None, used))
    if None in used:
        which = " for some cycles; their" if stated else ";"
        several = len(fastest_ms) > 1
        times = ", ".join(
            f"{time_ms / 1000:g} s" + several * f" for {recipe or 'no recipe'}"
            for recipe, time_ms in sorted(fastest_ms.items())
        )
        basis = f"this period's fastest tenth of cycles, {times}"
        site.notes.append(
            f"{site.name} has no ideal cycle time{which} performance is against {basis}."
        )
    if len(stated) > 1:
        listed = ", ".join(f"{each / 1000:g} s" for each in stated)
        site.notes.append(
            f"{site.name} had more than one ideal cycle time in this period: {listed}."
        )
    total_ms = sum(sums[IDEAL][""] for _, _, sums in worked)
    mean_ms = round(total_ms / sum(_completed(sums) for _, _, sums in worked))
    sources = {"map": bool(stated), "fastest tenth": None in used}
    return _described(mean_ms, " and ".join(name for name, is_used in sources.items() if is_used))


def _fastest_ms(worked: Sequence[tuple[Window, str, Sums]]) -> dict[str, int]:
    """By recipe, since one part may rightly take longer than another."""
    times = defaultdict(list)
    for _, recipe, sums in worked:
        times[recipe].append(sums.get(Measure.CYCLE, {}))
    return {
        recipe: Distribution(*each).percentile_ms(_IDEAL_PERCENTILE)
        for recipe, each in times.items()
    }


def _completed(sums: Sums) -> int:
    return sums.get(Measure.CYCLES, {}).get("completed", 0)


def _described(ideal_ms: int | None, source: str) -> dict[str, Any]:
    if ideal_ms is None:
        return {"ideal_cycle_s": None, "ideal_cycle_from": None}
    return {"ideal_cycle_s": ideal_ms / 1000, "ideal_cycle_from": source}


def _weights(site: Site, windows: list[Window]) -> Iterator[Counter[int | None]]:
    """Yield the proportions in which each window's cycles had each ideal cycle time, or none."""
    tally, slack_s = site.tally, CLOCK_JITTER_S
    runs = tally.cycles_by_run(windows[0].from_s - slack_s, windows[-1].to_s + slack_s)
    ideals = {each.run: site.ideal_cycle_ms(each.run) for each in runs}
    for window in windows:
        from_s, to_s = window.from_s - slack_s, window.to_s + slack_s
        near = {ideals[each.run] for each in runs if each.first_s < to_s and each.last_s >= from_s}
        counted: Counter[int | None] = Counter()
        if len(near) > 1:  # counting is slow, and only a window with a change in it needs that
            for each in tally.cycles_by_run(window.from_s, window.to_s):
                counted[ideals[each.run]] += each.completed
        yield counted or Counter(near or [None])
