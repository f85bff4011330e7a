"""Conditions on the cell's signals. A check passes, fails or is unknown, and says why.

Checks are pure descriptions. Combine them with `&`, `|` and `~`, then hand them to
`cell.check`, `cell.ensure`, `cell.wait` or `cell.watching`.
"""

import math
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, reduce
from operator import and_, itemgetter
from typing import NoReturn, ParamSpec, cast

from cellctl.model.checks.forms import Form
from cellctl.model.checks.verdicts import Cause, Evidence, Readings, Verdict
from cellctl.model.equipment import Gripper, Jaws, Nest, Station
from cellctl.model.equipment.grip import Question, ruling
from cellctl.model.errors import ProgramError
from cellctl.model.signals import INTEGER_RANGES, Numeric, Value, ValueType, show

__all__ = [
    "Check",
    "Evidence",
    "Verdict",
    "between",
    "custom",
    "equals",
    "has_let_go",
    "holding",
    "is_empty",
    "is_open",
    "off",
    "on",
    "part_absent",
    "part_present",
    "part_seated",
    "pulsed",
]

_P = ParamSpec("_P")


class Check:
    """A condition. Get one from the functions of this module; `custom` makes your own.

    A program only combines checks. The engine reads `signals`, and calls `evaluate`.
    """

    def __init__(
        self,
        text: str,
        signals: tuple[str, ...],
        evaluate: Callable[[Readings], Verdict],
        *,
        pure: bool = False,
        form: Form | None = None,
    ) -> None:
        self._text = text
        self.form = form or Form.of("custom", signals)
        self.signals = signals
        self.evaluate = evaluate
        # If the answer follows from the signals' values alone, the engine remembers it here.
        self.answers: dict[object, bool | None] | None = {} if pure else None
        self.pick: Callable[[Mapping[str, object]], object] = (
            itemgetter(*signals) if signals else lambda _: ()
        )

    @property
    def pure(self) -> bool:
        return self.answers is not None

    def __and__(self, other: "Check") -> "Check":
        return _combine(self, other, "and", decisive=False)

    def __or__(self, other: "Check") -> "Check":
        return _combine(self, other, "or", decisive=True)

    def __invert__(self) -> "Check":
        return (_shared_negation if self.pure else _negation)(self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a check has no truth value: combine checks with &, | and ~, "
            "and test one with (await cell.check(...)).passed"
        )

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Check {self}>"


def _shared(build: Callable[_P, Check]) -> Callable[_P, Check]:
    """A program asks for the same checks in every cycle, so build each once."""
    return cast(Callable[_P, Check], lru_cache(maxsize=4096, typed=True)(build))


def on(signal: str) -> Check:
    """The bit is on, after `invert` and debounce."""
    return equals(signal, True)


def off(signal: str) -> Check:
    """The bit is known to be off. A dead link does not count."""
    return equals(signal, False)


@_shared
def equals(signal: str, value: Value) -> Check:
    """The signal has exactly this value. For a measurement, use `between`."""

    def judge(actual: Value) -> bool:
        _require_kind(signal, actual, like=value)
        return actual == value

    kind = "equals" if not isinstance(value, bool) else "on" if value else "off"
    return _rule(kind, f"{signal} {show(value)}", {signal: show(value)}, judge, pure=True)


@_shared
def between(signal: str, low: float | None = None, high: float | None = None) -> Check:
    """The scaled value lies from `low` to `high`, both included. Either may be left out."""
    if low is None and high is None:
        raise ProgramError(f'between("{signal}") needs a low or a high limit')
    if any(limit is not None and math.isnan(limit) for limit in (low, high)):
        raise ProgramError(f'between("{signal}") has a limit that is not a number')
    if low is not None and high is not None and not low <= high:
        raise ProgramError(f'between("{signal}"): the low limit {low} is above the high {high}')
    if low is None or high is None:
        expected = f"at least {show(low)}" if high is None else f"at most {show(high)}"
    else:
        expected = f"{show(low)} to {show(high)}"

    def judge(actual: Numeric) -> bool:
        _require_kind(signal, actual, like=0)
        return (low is None or low <= actual) and (high is None or actual <= high)

    return _rule("between", f"{signal} {expected}", {signal: expected}, judge, pure=True)


def pulsed(counter: str, *, since: Value, count: int = 1, wraps_at: int | None = None) -> Check:
    """A counter has gone up by at least `count` from `since`, which `cell.read` gave earlier.

    This catches a pulse that is shorter than a scan, if the device counts it. The counter may
    wrap: at `wraps_at`, or else where its type does. One that has gone back, or has leapt ahead
    by more than a thousand extra, was reset and did not count, so the check is then unknown.
    """
    if isinstance(since, bool | str) or count < 1 or (wraps_at is not None and wraps_at <= count):
        raise ProgramError(
            f'pulsed("{counter}") takes a number for since, and a count it can reach'
        )
    expected = f"up by {count} from {show(since)}"
    text = f"{counter} {expected}"

    def evaluate(readings: Readings) -> Verdict:
        value_type = readings.sample(counter).signal.type
        sizes = [wraps_at] if wraps_at else _COUNTER_SIZES.get(value_type, [2**16, 2**32])

        def judge(actual: Numeric) -> bool | None:
            _require_kind(counter, actual, like=0)
            # Without a type, only a counter that has gone down can have wrapped.
            went_up = actual >= since and len(sizes) > 1
            ahead = min((actual - since) % size for size in (sizes[-1:] if went_up else sizes))
            plausible = ahead <= min(count + 1000, max(count, sizes[0] // 2))
            return ahead >= count if plausible else None

        return _rule("pulsed", text, {counter: expected}, judge).evaluate(readings)

    return Check(text, (counter,), evaluate, form=Form.of("pulsed", (counter,)))


_COUNTER_SIZES: dict[ValueType | None, list[int]] = {
    value_type: [high - low + 1] for value_type, (low, high) in INTEGER_RANGES.items()
}


def custom(expected: str, *signals: str) -> Callable[[Callable[..., bool | None]], Check]:
    """Make a check of a function that takes these signals' values.

    The function is called only when all of them are known. It returns True, False, or None
    for unknown. If it raises, the check is unknown, and a trap on it keeps the traceback.

        @checks.custom("jaws level", "left_mm", "right_mm")
        def level(left, right):
            return abs(left - right) < 0.5
    """
    if not signals or len(set(signals)) < len(signals):
        raise ProgramError(f'custom("{expected}") needs its signals, each named once')
    return lambda judge: _rule("custom", expected, dict.fromkeys(signals, expected), judge)


@_shared
def part_present(station: Station | Nest, nest: str | int | None = None) -> Check:
    """The nest's prox sees a part."""
    place = station.nest(nest)
    return blaming(on(_prox(place)), Cause.about("part_missing", place), f"a part at {place.label}")


@_shared
def part_absent(station: Station | Nest, nest: str | int | None = None) -> Check:
    """No sensor of the nest sees a part."""
    place = station.nest(nest)
    empty = off(_prox(place))
    for sensor in filter(None, (place.seated, place.doubled)):
        empty &= off(sensor)
    return blaming(empty, Cause.about("part_unexpected", place), f"no part at {place.label}")


@_shared
def part_seated(station: Station | Nest, nest: str | int | None = None) -> Check:
    """One part is present and lies correctly, as far as the nest has sensors to tell."""
    place = station.nest(nest)
    check = part_present(place)
    if place.doubled:
        check &= blaming(off(place.doubled), Cause.about("part_doubled", place), "only one")
    if place.seated:
        check &= blaming(on(place.seated), Cause.about("part_not_seated", place), "seated")
    return check


def _prox(nest: Nest) -> str:
    if nest.present is None:
        what = "position of a table" if nest.holds == "one" else nest.holds
        what = "place for a component" if nest.joins else what
        raise ProgramError(f"the {nest.label} is a {what}, which no prox can vouch for")
    return nest.present


def is_open(jaws: Jaws) -> Check:
    """The gripper or clamp is fully open, or the vacuum has gone."""
    return _jaws_rule(jaws, Question.OPEN)


def has_let_go(jaws: Jaws) -> Check:
    """The jaws grip nothing. They may still be around a part, so a beam is not asked."""
    return _jaws_rule(jaws, Question.LET_GO)


def is_empty(jaws: Jaws) -> Check:
    """The jaws grip nothing, and nothing is between them."""
    return _jaws_rule(jaws, Question.EMPTY)


def holding(jaws: Jaws) -> Check:
    """The jaws are closed on one part, by every sensor that they have."""
    return _jaws_rule(jaws, Question.HOLDING)


_FUNCTIONS = {
    Question.OPEN: "is_open",
    Question.LET_GO: "has_let_go",
    Question.EMPTY: "is_empty",
    Question.HOLDING: "holding",
}


def _jaws_rule(jaws: Jaws, question: Question) -> Check:
    if not isinstance(jaws, Jaws):
        raise ProgramError(f'expected cell.gripper("...") or a nest\'s clamp, not {jaws!r}')
    if isinstance(jaws, Gripper) and jaws.members:  # it is so of every cup
        return reduce(and_, (_build_jaws_rule(cup, question) for cup in jaws.members))
    return _build_jaws_rule(jaws, question)


@_shared
def _build_jaws_rule(jaws: Jaws, question: Question) -> Check:
    """Read all of the jaws' signals together, so that a contradiction among them shows."""
    roles, names = tuple(jaws.signals), tuple(jaws.signals.values())

    @lru_cache(maxsize=64)  # watches ask on every step, and switches have few combinations
    def rule(*values: Value) -> tuple[bool | None, Cause, list[tuple[int, str]]]:
        answer, code, wanted = ruling(jaws, question, dict(zip(roles, values, strict=True)))
        return answer, Cause.about(code, jaws), [(roles.index(r), t) for r, t in wanted.items()]

    def evaluate(readings: Readings) -> Verdict:
        samples = list(map(readings.sample, names))
        values = [sample.value for sample in samples]
        if None in values:
            return _unknown(tuple(Evidence(s, "a reading") for s in samples if s.value is None))
        answer, cause, wanted = rule(*values)
        return Verdict(answer, tuple([Evidence(samples[i], text) for i, text in wanted]), cause)

    form = Form.of(_FUNCTIONS[question], names)
    return Check(f"{jaws.label} {question}", names, evaluate, pure=True, form=form)


def _rule(
    kind: str,
    text: str,
    expected: dict[str, str],
    judge: Callable[..., bool | None],
    *,
    pure: bool = False,
) -> Check:
    """Make a check that is unknown unless every signal is known, and otherwise asks `judge`."""
    cause = Cause("condition_not_met", text)

    def evaluate(readings: Readings) -> Verdict:
        samples = list(map(readings.sample, expected))
        evidence = tuple(map(Evidence, samples, expected.values()))
        if None in (values := [sample.value for sample in samples]):
            return _unknown(tuple(item for item in evidence if item.value is None))
        try:
            answer = judge(*values)
            if answer is not None and not isinstance(answer, bool):
                raise TypeError(f"a check returns True, False or None, not {answer!r}")
        except (Exception, SystemExit):
            # The engine evaluates watches and traps outside the program, so this cannot propagate.
            return Verdict(None, evidence, Cause("check_error", text, traceback.format_exc()))
        return Verdict(answer, evidence, cause)

    return Check(text, tuple(expected), evaluate, pure=pure, form=Form.of(kind, expected))


def _unknown(evidence: tuple[Evidence, ...]) -> Verdict:
    signal = evidence[0].sample.signal
    return Verdict(None, evidence, Cause("signal_unknown", signal.label or signal.name))


def _require_kind(signal: str, actual: Value, *, like: Value) -> None:
    if _kind_of(actual) != _kind_of(like):
        raise TypeError(f'"{signal}" is {_kind_of(actual)}')


def _kind_of(value: Value) -> str:
    if isinstance(value, str):
        return "text: use equals with a str, or custom"
    return "a bit: use on or off" if isinstance(value, bool) else "a number: use between or equals"


def _combine(left: Check, right: Check, word: str, *, decisive: bool) -> Check:
    if not isinstance(right, Check):
        raise ProgramError(f"a check combines with another check, not with {right!r}")
    return (_shared_pair if left.pure and right.pure else _pair)(left, right, word, decisive)


def _pair(left: Check, right: Check, word: str, decisive: bool) -> Check:
    """Kleene's logic: one `decisive` answer settles it, and otherwise an unknown spreads."""
    text = f"({left} or {right})" if decisive else f"{left} {word} {right}"
    precedence = (decisive, None, not decisive)

    def evaluate(readings: Readings) -> Verdict:
        first, second = left.evaluate(readings), right.evaluate(readings)
        if first.answer is not second.answer:  # one of them decides alone
            first = second = min(first, second, key=lambda each: precedence.index(each.answer))
        items = first.evidence if first is second else first.evidence + second.evidence
        evidence = tuple(dict.fromkeys(items))
        if decisive and first.failed:  # either would have done, so neither alone is to blame
            return Verdict(False, evidence, Cause("condition_not_met", text[1:-1]))
        return Verdict(first.answer, evidence, first.cause)

    signals = tuple(dict.fromkeys(left.signals + right.signals))
    form = left.form.joined("|" if decisive else "&", right.form)
    return Check(text, signals, evaluate, pure=left.pure and right.pure, form=form)


def _negation(check: Check) -> Check:
    text = f"not ({check})"

    def evaluate(readings: Readings) -> Verdict:
        verdict = check.evaluate(readings)
        if verdict.unknown:
            return verdict
        evidence = tuple(replace(item, expected=text) for item in verdict.evidence)
        return Verdict(verdict.failed, evidence, Cause("condition_not_met", text))

    return Check(text, check.signals, evaluate, pure=check.pure, form=check.form.negated())


_shared_pair, _shared_negation = _shared(_pair), _shared(_negation)


def blaming(check: Check, cause: Cause, text: str = "") -> Check:
    """Give a check's definite failure its own entry in the fault catalogue."""

    def evaluate(readings: Readings) -> Verdict:
        verdict = check.evaluate(readings)
        return Verdict(False, verdict.evidence, cause) if verdict.failed else verdict

    return Check(text or str(check), check.signals, evaluate, pure=check.pure, form=check.form)


def all_known(text: str, *signals: str) -> Check:
    """Return a check that passes whenever all these signals have a value."""
    return _rule("known", text, dict.fromkeys(signals, text), lambda *_: True, pure=True)
