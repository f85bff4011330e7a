"""The request, done and result handshake of a gauge, a code reader or a marker."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from cellctl import Cell, Gripper, Nest, Part, Station
from cellctl.checks import off, on
from cellctl.sequences.hands import leave_machines


@dataclass(frozen=True)
class Gauge:
    """The signals of a device that is asked, and answers with values."""

    request: str  # output, with on_stop: off
    done: str  # input, which goes off again when the request does
    results: Mapping[str, str]  # the input of each value to record. `serial` is the serial number
    _: KW_ONLY
    pose: str | None = None  # at which the robot shows it the part in its gripper
    requires: Sequence[str] = ()  # the operations that a part must have had first
    fed_by: Sequence[str] = ()  # the stations at which it must have come in; by default, any
    within_ms: float = 10_000  # for done to come on
    settle_ms: float = 100  # after that, for a device that raises done before it has its results
    marks: bool = False  # it changes the part, so a request is never made twice
    failures_in_a_row: int = 3  # that hold the cell, since the gauge or a tool is then at fault


async def measure(
    cell: Cell,
    gauge: Gauge,
    place: Station | Nest | Gripper,
    **limits: Sequence[float],
) -> Part | None:
    """Record a gauge's results with the part at a place, and return the part.

    It does nothing for a part that has them already, is suspect, or lacks what the gauge requires.
    A result outside its limits, as in `bore_mm=(19.9, 20.1)`, makes the part suspect.
    """
    if unknown := limits.keys() - gauge.results.keys():
        raise ValueError(f"the gauge has no result {min(unknown)}, so that takes no limits")
    for name in (name for name, pair in limits.items() if not _is_a_range(pair)):
        raise ValueError(f"the limits of {name} are a low and a high number, not {limits[name]!r}")
    for operation in set(gauge.requires) - {nest.operation for nest in cell.nests}:
        raise ValueError(f'the gauge requires "{operation}", which is no operation of the map')
    for station in gauge.fed_by:
        cell.station(station)  # which refuses a misspelt one
    if len(cell.parts_at(place)) > 1:
        raise ValueError(f"a gauge measures one part: give one nest or cup of the {place.label}")
    while (part := cell.part_at(place)) and _is_due(part, gauge):
        if gauge.pose:
            await leave_machines(cell)
            cell.phase("approach")
            await cell.move(gauge.pose, tool=place if isinstance(place, Gripper) else None)
        cell.phase("measure")
        await _ask_once(cell, gauge, place, limits)
        await _hold_after_too_many(cell, gauge)
    return cell.part_at(place)


def _is_a_range(pair: Any) -> bool:
    is_a_pair = isinstance(pair, Sequence) and len(pair) == 2
    return is_a_pair and all(isinstance(end, int | float) for end in pair) and pair[0] <= pair[1]


def _is_due(part: Part, gauge: Gauge) -> bool:
    has = {*part.data, *(["serial"] if part.serial else [])}
    is_ready = part.condition != "suspect" and set(gauge.requires) <= set(part.operations)
    is_its_kind = not gauge.fed_by or part.origin.partition(".")[0] in gauge.fed_by
    return is_ready and is_its_kind and not has >= gauge.results.keys()


async def _ask_once(
    cell: Cell, gauge: Gauge, place: Station | Nest | Gripper, limits: Mapping[str, Sequence[float]]
) -> None:
    """Only a done that was seen off after the request went off can be about this part."""
    await cell.set(gauge.request, False)
    await cell.ensure(off(gauge.done))
    if (part := cell.part_at(place)) is None or not _is_due(part, gauge):
        return
    undisturbed = cell.undisturbed()
    if gauge.marks:  # until its results are in, nobody knows what is on it
        cell.mark(part, "suspect")
        await cell.save()
    await cell.set(gauge.request, True)
    await cell.ensure(on(gauge.done), within_ms=gauge.within_ms)
    async with cell.watching(on(gauge.done)):  # so that a chattering done proves nothing
        await cell.dwell(gauge.settle_ms)
        values = {name: await cell.read(signal) for name, signal in gauge.results.items()}
    # In a hold the gauge may have been reset, or the part exchanged. It is then asked again.
    if (await cell.check(undisturbed)).passed:
        _count(cell, gauge, passed=_book(cell, part, values, limits))
        await cell.save()  # or a power cut could give a part that has failed a second try
    await cell.set(gauge.request, False)


def _book(
    cell: Cell, part: Part, values: dict[str, Any], limits: Mapping[str, Sequence[float]]
) -> bool:
    """Return whether the part has passed."""
    values = {name: v.strip() if isinstance(v, str) else v for name, v in values.items()}
    unread = [n for n, v in values.items() if isinstance(v, str) and not (v and v.isprintable())]
    wrongs = [f"{name} could not be read" for name in unread] + [
        f"{name} is {values[name]}, and not from {low} to {high}"
        for name, (low, high) in limits.items()
        if not low <= values[name] <= high
    ]
    cell.record(part, **{name: value for name, value in values.items() if name not in unread})
    cell.mark(part, part.condition)  # as it was before it was asked
    if wrongs:
        cell.mark(part, "suspect", "; ".join(wrongs))
    return not wrongs


def _tally_key(gauge: Gauge) -> str:
    return f"parts in a row that failed at {gauge.request}"


def _count(cell: Cell, gauge: Gauge, *, passed: bool) -> None:
    before = cell.memory.get(_tally_key(gauge), 0)
    if before or not passed:
        cell.memory[_tally_key(gauge)] = 0 if passed else before + 1


async def _hold_after_too_many(cell: Cell, gauge: Gauge) -> None:
    """A dead gauge or a broken tool would otherwise scrap every part without a word."""
    if (failed := cell.memory.get(_tally_key(gauge), 0)) >= max(1, gauge.failures_in_a_row):
        cell.memory[_tally_key(gauge)] = 0
        await cell.fault(
            f"Too many parts in a row have failed on {' or '.join(gauge.results)} ({failed})",
            remedy="Look up why in the latest parts' histories. Check the gauge and the tools.",
        )
