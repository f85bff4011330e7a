"""Each cycle's starting state, stored as its differences from a baseline.

A baseline is one cycle's whole state, compressed, under that cycle's number. The cycles after it
use it until their differences have cost as much as a new one would.
"""

import json
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, exists, func, select

from cellctl.journal.columns import dump_json
from cellctl.journal.tables import baselines, by_key, cycles
from cellctl.model.steps.start import CycleStart
from cellctl.recording.corrections import CORRECTIONS
from cellctl.recording.encoding import Json, decode_start, encode_start
from cellctl.recording.records import MISSHAPEN, DamagedError
from cellctl.recording.upgrades import FORMAT

_LARGE = ("signals", "memory", "kept")  # these are compared key by key
_ADD = baselines.insert()
_STATE = select(baselines.c.state).where(by_key(baselines))


class Baseline(NamedTuple):
    cycle: int
    state: Json
    stored_bytes: int


def store_start(
    connection: Connection, cell: str, cycle: int, start: CycleStart, baseline: Baseline | None
) -> tuple[Json, Baseline]:
    """Return what goes into the cycle's row, and the baseline that it uses."""
    state = encode_start(start)
    if baseline is not None:
        row = _row(baseline, state)
        # Differences grow about evenly, so those so far have cost half as much each.
        if len(dump_json(row)) * (cycle - baseline.cycle) < 2 * baseline.stored_bytes:
            return row, baseline
    packed = zlib.compress(dump_json(state).encode())
    connection.execute(_ADD, {"cell": cell, "cycle": cycle, "state": packed})
    baseline = Baseline(cycle, state, len(packed))
    return _row(baseline, state), baseline


def _row(baseline: Baseline, state: Json) -> Json:
    old = baseline.state
    changed = _changed(old, {name: value for name, value in state.items() if name not in _LARGE})
    changed |= {name: _changed(old[name], state[name]) for name in _LARGE}
    gone = {name: sorted(old[name].keys() - state[name].keys()) for name in _LARGE}
    return {
        "format": FORMAT,
        "corrections": len(CORRECTIONS),
        "baseline": baseline.cycle,
        "changed": {name: each for name, each in changed.items() if each or name not in _LARGE},
        "gone": {name: keys for name, keys in gone.items() if keys},
    }


def _changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> Json:
    """Values are compared as text, since 1 equals True."""
    return {
        key: value
        for key, value in new.items()
        if key not in old or (value is not old[key] and repr(value) != repr(old[key]))
    }


class StoredStart(NamedTuple):
    start: CycleStart
    has_checks: bool
    corrections: int


def read_start(connection: Connection, cell: str, cycle: int, row: Json) -> StoredStart:
    try:
        if "format" not in row:  # format 1 did not say what it was, and had no baselines
            return StoredStart(decode_start(row, 1), has_checks=False, corrections=0)
        packed = connection.scalar(_STATE, {"of_cell": cell, "of_cycle": row["baseline"]})
        state = json.loads(zlib.decompress(packed))
        for name, value in row["changed"].items():
            state[name] = state[name] | value if name in _LARGE else value
        for name, keys in row["gone"].items():
            for key in keys:
                del state[name][key]
        return StoredStart(decode_start(state, row["format"]), True, row["corrections"])
    except (zlib.error, *MISSHAPEN):
        raise DamagedError(cycle, "its starting state is unreadable") from None


def baseline_of(row: Json | None) -> int | None:
    return row.get("baseline") if row else None


def delete_unused_baselines(connection: Connection, cell: str, pruned: list[int]) -> None:
    """Delete the baselines of these pruned cycles that no other cycle uses, or is going to."""
    other = baselines.alias()
    own = other.c.cell == cell
    first = select(func.max(other.c.cycle)).where(own, other.c.cycle <= min(pruned))
    following = select(func.min(other.c.cycle)).where(own, other.c.cycle > baselines.c.cycle)
    next_baseline = following.correlate(baselines).scalar_subquery()
    in_use = exists().where(
        cycles.c.cell == cell,
        cycles.c.id >= baselines.c.cycle,
        cycles.c.id < next_baseline,
        ~cycles.c.pruned,
    )
    connection.execute(
        baselines.delete().where(
            baselines.c.cell == cell,
            baselines.c.cycle.between(func.coalesce(first.scalar_subquery(), 0), max(pruned)),
            next_baseline.is_not(None),
            ~in_use,
        )
    )
