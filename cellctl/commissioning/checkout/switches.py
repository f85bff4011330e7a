"""Checks a bit input against states that the engineer vouches for."""

from collections.abc import Sequence

from cellctl.commissioning.checkout import timing
from cellctl.commissioning.checkout.dialogue import Engineer
from cellctl.commissioning.checkout.points import Point
from cellctl.commissioning.checkout.results import Result, Verdict, unassigned_hint
from cellctl.commissioning.checkout.watching import Exercise, Pattern, fits, opposite
from cellctl.model.cellmap import CellMap
from cellctl.model.signals import show


def check_switch(engineer: Engineer, exercise: Exercise, point: Point) -> Result:
    pattern = (False, True, False)  # there and back, which a chance change does not do
    for level in pattern:
        engineer.do((point.role.on if level else point.role.off).format(point.label))
        exercise.hold()
    return judge_switch(engineer, exercise, point, pattern)


def judge_switch(engineer: Engineer, exercise: Exercise, point: Point, pattern: Pattern) -> Result:
    name, values = point.name, exercise.values(point.name)
    read = "Read " + ", ".join(show(bool(value)) for value in values)
    wanted = ", ".join("either" if level is None else show(level) for level in pattern)
    changes = exercise.changes(name)
    # A hand may fumble once. More than that could be a flashing input caught at lucky moments.
    if exercise.noise(name) or len(timing.bursts(changes)) > len(pattern) + 1:
        advice = "Look for a loose terminal or a target at the edge of its range, and do it again."
        return Result(Verdict.UNSTEADY, f"It kept changing. {advice}")
    followers = exercise.followers(pattern)
    if not exercise.moved(name):
        return silent(exercise, point, followers, show(bool(values[0])))
    if not fits(values, pattern):
        if fits(values, opposite(pattern)):
            return Result(Verdict.INVERTED, f"{read}, not {wanted}. {_cure_for_inversion(point)}")
        advice = "Check the sensor's position and that it lets go, and do it again."
        return Result(Verdict.MISREADS, f"{read}, not {wanted}. {advice}")
    bridged, note = [], ""
    for other in (other for other in followers if _in_step(exercise, name, other)):
        source = exercise.map.signals[other].source
        question = f"{source} changed with it. Did you work that sensor too?"
        if engineer.choose(question, "yes", "no") == "no":
            bridged.append(other)
        else:
            note += f" {other} changed too, which the engineer expected."
    if bridged:
        return bridge(exercise.map, bridged)
    return Result(Verdict.GOOD, f"{read}.{note}", (), *timing.bounce(changes))


def bridge(cellmap: CellMap, others: Sequence[str]) -> Result:
    detail = f"It changes together with {sources(cellmap, others)}. Look for a short between them."
    return Result(Verdict.BRIDGED, detail, tuple(others))


def swap(cellmap: CellMap, other: str, evidence: str) -> Result:
    detail = f"It and {sources(cellmap, [other])} {evidence}."
    return Result(Verdict.SWAPPED, f"{detail} Exchange their wires or their addresses.", (other,))


def silent(exercise: Exercise, point: Point, instead: Sequence[str], stayed: str) -> Result:
    """Judge an input that did not answer, by whether another did."""
    if instead:
        detail = f"It stayed {stayed}, and {sources(exercise.map, instead)} changed instead."
        return Result(Verdict.MISWIRED, detail, tuple(instead))
    raw = exercise.values(point.name)[0] != point.signal.invert
    if not raw:
        advice = "Check the sensor's supply, its wire and the address."
        advice += unassigned_hint(exercise.map, point.name)
    else:
        advice = "Look for a short, a forced or simulated input, or a wrong address."
    if exercise.unseen:
        advice += (
            f" It may arrive at {', '.join(sorted(exercise.unseen))}, which was not fully read."
        )
    return Result(Verdict.DEAD, f"It stayed {stayed}, and no other input followed. {advice}")


def sources(cellmap: CellMap, names: Sequence[str]) -> str:
    return " and ".join(f"{name} ({cellmap.signals[name].source})" for name in names)


def _in_step(exercise: Exercise, name: str, other: str) -> bool:
    """Bridged wires change at the same moments."""
    ours = [change.at_us for change in exercise.changes(name)]
    return all(
        any(abs(change.at_us - at_us) < timing.BURST_MS * 1000 + change.gap_us for at_us in ours)
        for change in exercise.changes(other)
    )


def _cure_for_inversion(point: Point) -> str:
    if point.signal.invert:
        return "Take `invert` out of its entry: the wiring does not need it."
    if point.role.permits:
        return (
            "Rewire it to the normally open contact. `invert: true` would also read right,"
            " but then a broken wire reads ON and lets the cell go on."
        )
    return "Set `invert: true` in its entry; a broken wire then reads ON."
