"""Where the period that a query names begins and ends, by one cell's calendar."""

from collections.abc import Sequence

from cellctl.model.errors import InputError
from cellctl.reports.plant_time import OUTSIDE, Window
from cellctl.reports.query import Query
from cellctl.reports.site import Site

_LOOK_S = 9 * 24 * 3600  # every shift is worked at least once a week


def require_shifts(sites: Sequence[Site], query: Query) -> None:
    if (query.by == "shift" or query.shift) and not any(site.settings.shifts for site in sites):
        raise InputError('No shifts are known: name them under "reports" in the map, and run it.')


def edges(site: Site, query: Query, now_s: int) -> tuple[int | None, int | None]:
    """Return seconds from the Unix epoch, or None for an end that is left open."""
    if query.shift:
        return _named_shift(site, query.shift, now_s)
    clock, by_shift = site.clock, query.by == "shift"
    from_s, to_s = (
        None if bound is None else clock.edge(bound, whole_shifts=by_shift)
        for bound in (query.start, query.end)
    )
    if query.start and from_s and clock.seconds(query.start.local) <= now_s < from_s:
        # Or today would have nothing in it until the night shift had ended.
        night = _shifts_until(site, now_s)[-1]
        site.notes.append(
            f"The {night.shift} shift of {night.day} is included, because it has not ended yet."
        )
        from_s = night.from_s
    return from_s, to_s


def _named_shift(site: Site, which: str, now_s: int) -> tuple[int, int]:
    begun = _shifts_until(site, now_s)
    found = [each for each in begun if (now_s < each.to_s) == (which == "this")]
    if not found:
        site.notes.append(f"{site.name} is in no shift now.")
        return now_s, now_s
    shift = found[-1]
    site.notes.append(f"This is the {shift.shift} shift of {shift.day}.")
    return shift.from_s, shift.to_s


def _shifts_until(site: Site, now_s: int) -> list[Window]:
    windows = site.clock.shifts(now_s - _LOOK_S, now_s + _LOOK_S)
    return [each for each in windows if each.shift != OUTSIDE and each.from_s <= now_s]
