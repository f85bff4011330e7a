"""What a set of jaws' sensors say together. Each gives a vote, and a split vote is no answer."""

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from cellctl.model.equipment import Jaws, Position
from cellctl.model.signals import Numeric, Value, numeric, show


class Grip(NamedTuple):
    """Three answers, each True, False or None for unknown."""

    open: bool | None
    let_go: bool | None  # nothing is in or on the jaws, as far as all but a beam can tell
    holding: bool | None
    code: str = ""  # the fault that explains an answer which is not the plain one


class Question(StrEnum):
    OPEN = "open"
    LET_GO = "let go"
    EMPTY = "empty"
    HOLDING = "holding a part"


def ruling(
    jaws: Jaws, question: Question, readings: Mapping[str, Value]
) -> tuple[bool | None, str, dict[str, str]]:
    """Return the answer, the fault for any but a yes, and what the telling signals should show."""
    values = {role: numeric(value) for role, value in readings.items()}
    grip = _assess(jaws, values)
    if question is Question.OPEN:
        answer, code = grip.open, grip.code if grip.open is None else "jaws_not_open"
    elif question is Question.HOLDING:
        answer, code = grip.holding, grip.code or "jaws_not_holding"
    elif question is Question.EMPTY and values.get("beam") and grip.let_go:
        answer, code = False, "part_stuck" if grip.open else "jaws_not_empty"
    else:
        blocked = question is Question.EMPTY and values.get("beam")
        answer, code = False if blocked else grip.let_go, grip.code or "jaws_not_empty"
    wanted = _expectations(jaws, question, values)
    odd = {role: text for role, (text, met) in wanted.items() if not met}
    show_all = answer or not odd or code == "sensor_conflict"
    return answer, code, {role: text for role, (text, _) in wanted.items()} if show_all else odd


def _assess(jaws: Jaws, values: Mapping[str, Numeric]) -> Grip:
    """Judge the jaws by the value of each of their signals, keyed as in `Jaws.signals`."""
    shut = bool(values["close"])
    # Two solenoids that agree leave the spool where it was, which cannot be read back.
    valve = None if values.get("open") == shut else shut
    says_open = _open_votes(jaws, values, valve)
    if len(says_open) > 1 or (values.get("overtravel") and values.get("finger")):
        return Grip(None, None, None, "sensor_conflict")
    if says_open != {True}:
        return _not_open(jaws, values, valve)
    if valve:  # they are about to close, or will when the air comes back
        return Grip(None, None, False, "jaws_stuck")
    return (
        Grip(True, False, False, "part_stuck") if values.get("finger") else Grip(True, True, False)
    )


def _open_votes(jaws: Jaws, values: Mapping[str, Numeric], valve: bool | None) -> set[bool]:
    votes = set()
    if "opened" in values:
        votes.add(bool(values["opened"]))
    if jaws.position:
        votes.add(_opening(jaws.position, values["position"]) >= jaws.position.stroke)
    if jaws.vacuum:
        votes.add(valve is False and _vacuum(jaws, values) is False)
    if not votes:  # `open_unsensed`
        votes.add(valve is False)
    if values.get("closed") or values.get("overtravel"):
        votes.add(False)
    return votes


def _not_open(jaws: Jaws, values: Mapping[str, Numeric], valve: bool | None) -> Grip:
    votes, oddity = _grip_votes(jaws, values, valve)
    if valve is False:  # whatever they still hold, they will drop when they come free
        nothing = votes == {False} and not oddity
        return Grip(
            False, True if nothing else False if True in votes else None, None, "jaws_stuck"
        )
    if oddity:
        return Grip(False, False if oddity in _TOO_MUCH else None, None, oddity)
    if not votes:  # a clamp with two switches, whose nest's prox is the rest of the evidence
        votes = {bool(values["beam"])} if "beam" in values else set()
    if votes == {False}:
        return Grip(False, True, False, "closed_on_nothing")
    if votes == {True} and values.get("beam", True):
        return Grip(False, False, True)
    return Grip(False, None, None, "sensor_conflict")


_TOO_MUCH = ("part_doubled", "part_tilted", "part_crushed")


def _grip_votes(
    jaws: Jaws, values: Mapping[str, Numeric], valve: bool | None
) -> tuple[set[bool], str]:
    """Return the votes on whether a part is held, and anything that is neither yes nor no."""
    votes, oddity = set(), ""
    if "closed" in values and not (values["closed"] or values.get("overtravel")):
        oddity = "jaws_between"
    elif "overtravel" in values:
        votes.add(not values["overtravel"])
    if "finger" in values:
        votes.add(bool(values["finger"]))
    if jaws.current and valve is not False:  # an idle motor says nothing about a part
        votes.add(abs(values["current"]) >= jaws.current.hold)
    if jaws.vacuum:
        sealed = _vacuum(jaws, values)
        votes, oddity = (votes, "grip_weak") if sealed is None else (votes | {sealed}, oddity)
    if jaws.position:
        width = _width(jaws.position, values["position"])
        votes, oddity = (votes | {width}, oddity) if isinstance(width, bool) else (votes, width)
    if jaws.current and jaws.current.crush and abs(values["current"]) >= jaws.current.crush:
        oddity = "part_crushed"
    return votes, oddity


def _opening(position: Position, value: Numeric) -> float:
    """Return how far the jaws are from closing on nothing. Jaws that grip a bore run backwards."""
    return (value - position.empty) * (1 if position.open > position.empty else -1)


def _width(position: Position, value: Numeric) -> bool | str:
    opening = _opening(position, value)
    least, most = sorted(_opening(position, limit) for limit in position.part)
    if abs(opening) <= position.tolerance:
        return False
    if opening < 0:
        return "sensor_conflict"
    if opening < least:
        return "grip_weak"  # by an edge
    if opening <= most:
        return True
    return "part_doubled" if opening >= 2 * least else "part_tilted"


def _vacuum(jaws: Jaws, values: Mapping[str, Numeric]) -> bool | None:
    """Return whether the cup is sealed, or None for a leak. A gauge may count either way."""
    assert jaws.vacuum is not None
    share = (values["vacuum"] - jaws.vacuum.empty) / (jaws.vacuum.hold - jaws.vacuum.empty)
    return True if share >= 1 else False if share <= 0 else None


def _expectations(
    jaws: Jaws, question: Question, values: Mapping[str, Numeric]
) -> dict[str, tuple[str, bool]]:
    """For a fault's text: what each signal shows in a state, and whether it does so now."""
    held = question is Question.HOLDING
    bits = {"opened": not held, "closed": held, "overtravel": False, "close": held}
    if question is not Question.OPEN:
        bits |= {"finger": held} | ({} if question is Question.LET_GO else {"beam": held})
    wanted = {r: (show(bit), values[r] == bit) for r, bit in bits.items() if r in values}
    if position := jaws.position:
        if held:
            text = " to ".join(map(show, position.part))
            wanted["position"] = text, _width(position, values["position"]) is True
        else:
            is_open = _opening(position, values["position"]) >= position.stroke
            wanted["position"] = f"{show(position.open)} or wider", is_open
    if (current := jaws.current) and held:
        text = f"from {show(current.hold)}" + (
            f" to {show(current.crush)}" if current.crush else ""
        )
        wanted["current"] = (
            text,
            current.hold <= abs(values["current"]) < (current.crush or math.inf),
        )
    if vacuum := jaws.vacuum:
        text = f"{show(vacuum.hold)} or stronger" if held else f"{show(vacuum.empty)} or weaker"
        wanted["vacuum"] = text, _vacuum(jaws, values) is held
    return wanted
