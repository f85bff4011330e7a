"""Adds up the tallies of one or more cells over a period, in groups."""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from operator import attrgetter
from typing import Any, NamedTuple

from cellctl.journal.tally import BUCKET_S, Lull, Sums, Tally, add_up, by_recipe
from cellctl.reports.drift import find_drift
from cellctl.reports.figures import figures, name_the_cell
from cellctl.reports.ideal import add_ideal_time
from cellctl.reports.period import edges, require_shifts
from cellctl.reports.plant_time import OUTSIDE, Window
from cellctl.reports.query import Query
from cellctl.reports.site import Site, heading, to_add_up
from cellctl.reports.tables import plain_time

_US = 1_000_000
_NO_RECIPE = "no recipe"


class _Piece(NamedTuple):
    """One cell's sums in one window, of one recipe."""

    site: Site
    window: Window
    sums: Sums
    recipe: str = ""


def build_report(cells: Sequence[Tally], query: Query, now_us: int | None = None) -> dict[str, Any]:
    """`now_us` is the monotonic clock of the service, if it is the service that asks."""
    counted, left_out = to_add_up(cells)
    sites = [Site(tally, query.time_zone) for tally in counted]
    require_shifts(sites, query)
    pieces, described, drift = [], [], []
    for site in sites:
        own, period = _gather(site, query, now_us)
        pieces += own
        # Before the pieces are added up, since each cell has its own ideal.
        ideal = add_ideal_time(site, [(each.window, each.recipe, each.sums) for each in own])
        described.append(site.to_json(now_us) | period | ideal)
        if own:
            found = find_drift(site.tally, site.map, site.clock, until_s=own[-1].window.to_s)
            drift += [{"cell": site.name} | asdict(each) for each in found]
    grouped = _groups(pieces, query.by)
    return heading(sites, left_out) | {
        "cells": described,
        "by": query.by,
        **figures(_total(pieces), histograms=True),
        "drift": drift,
        "groups": grouped,
        "shifts": _shift_totals(pieces) if query.by == "shift" else [],
    }


def _gather(site: Site, query: Query, now_us: int | None) -> tuple[list[_Piece], dict[str, Any]]:
    """Return a cell's pieces of the period, and what its history covers of that period."""
    tally, clock = site.tally, site.clock
    extent, still = tally.extent_s(), tally.open_lull(now_us)
    if extent is None or still is None:
        site.notes.append(f"{site.name} has no history yet.")
        return [], {"from": None, "to": None}
    from_s, to_s = extent[0], max(extent[1], (still.to_us // _US // BUCKET_S + 1) * BUCKET_S)
    start_s, end_s = edges(site, query, int(time.time()) if now_us is None else still.to_us // _US)
    from_s, to_s = max(from_s, start_s or from_s), min(to_s, end_s or to_s)
    if now_us is None and still.from_us < to_s * _US:
        when, doing = clock.show(still.from_us / _US), still.activity
        last = f"The last event of {site.name} left it {doing} at {plain_time(when)}"
        site.notes.append(f"{last}; later time is not counted.")
    if from_s >= to_s:
        site.notes.append(f"{site.name} has no history in this period.")
        return [], {"from": None, "to": None}
    cut = {"day": clock.days, "shift": clock.shifts}.get(query.by or "")
    windows = cut(from_s, to_s) if cut else [Window(from_s, to_s, "")]
    pieces = [_Piece(site, window, {}) for window in windows]
    starts = [window.from_s for window in windows]
    for start_s, sums in tally.buckets(from_s, to_s):
        add_up(pieces[bisect_right(starts, start_s) - 1].sums, sums)
    for lull in [*tally.lulls(from_s, to_s), still, *tally.of_machines(still)]:
        first = max(0, bisect_right(starts, lull.from_us // _US) - 1)
        for piece in pieces[first : bisect_right(starts, lull.to_us // _US)]:
            _add_lull(piece, lull)
    pieces = [
        _Piece(site, piece.window, sums, recipe)
        for piece in pieces
        for recipe, sums in (by_recipe(piece.sums) or {"": {}}).items()
    ]
    for piece in pieces:
        name_the_cell(piece.sums, site.name)
    return pieces, {"from": clock.show(from_s), "to": clock.show(to_s)}


def _add_lull(piece: _Piece, lull: Lull) -> None:
    window = piece.window
    time_us = min(lull.to_us, window.to_s * _US) - max(lull.from_us, window.from_s * _US)
    if time_us > 0:
        add_up(piece.sums, lull.sums(time_us))


def _total(pieces: Sequence[_Piece]) -> Sums:
    total: Sums = {}
    for piece in pieces:
        add_up(total, piece.sums)
    return total


def _groups(pieces: list[_Piece], by: str | None) -> list[dict[str, Any]]:
    groups: dict[str, list[_Piece]] = defaultdict(list)
    order = attrgetter("recipe" if by == "recipe" else "window")
    for piece in pieces if by == "cell" else sorted(pieces, key=order):
        site, window, sums, recipe = piece
        if by and sums:
            dated = f"{window.day} {window.shift}" if window.shift else window.day
            groups[{"cell": site.name, "recipe": recipe or _NO_RECIPE}.get(by, dated)].append(piece)
    return [_group(label, members) for label, members in groups.items()]


def _group(label: str, pieces: list[_Piece]) -> dict[str, Any]:
    first, last = pieces[0], max(pieces, key=lambda piece: piece.window.to_s)
    return {
        "label": label,
        "shift": first.window.shift,
        "from": first.site.clock.show(first.window.from_s),
        "to": last.site.clock.show(last.window.to_s),
        **figures(_total(pieces)),
    }


def _shift_totals(pieces: list[_Piece]) -> list[dict[str, Any]]:
    """Add up each shift over the whole period, so that they can be compared."""
    names = dict.fromkeys(shift.name for piece in pieces for shift in piece.site.settings.shifts)
    worked = {n: [p for p in pieces if p.sums and p.window.shift == n] for n in [*names, OUTSIDE]}
    return [_group(name, members) for name, members in worked.items() if members]
