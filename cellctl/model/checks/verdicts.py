"""The three-valued answer of a check, and the evidence behind it."""

from dataclasses import dataclass
from typing import NamedTuple, NoReturn, Protocol

from cellctl.model.equipment import Jaws, Nest
from cellctl.model.faults import CATALOGUE, Finding
from cellctl.model.signals import Quality, Signal, Value, show


class Sample(NamedTuple):
    """One signal at one moment."""

    signal: Signal
    value: Value | None  # logical; None when it proves nothing, for the reason in `problem`
    quality: Quality = Quality.GOOD
    problem: str = ""
    steady_us: int = 0  # how long it has had this value
    unread: bool = False  # a fresh enough reading is on its way
    settling: bool = False  # it changed less than its debounce time ago
    forced: bool = False  # by an engineer, or by a dry cycle


class Readings(Protocol):
    def sample(self, name: str) -> Sample: ...


@dataclass(frozen=True, slots=True)
class Evidence:
    """What one signal showed, and what the check wanted of it."""

    sample: Sample
    expected: str

    def __hash__(self) -> int:
        return hash((self.sample.signal.name, self.expected))  # quicker than of every field

    @property
    def signal(self) -> str:
        return self.sample.signal.name

    @property
    def value(self) -> Value | None:
        return self.sample.value

    @property
    def quality(self) -> Quality:
        return self.sample.quality

    @property
    def finding(self) -> Finding:
        return Finding(self.signal, self.sample.signal.source, self.expected, observed(self.sample))

    def __str__(self) -> str:
        return str(self.finding)


class Cause(NamedTuple):
    """The catalogue entry that a verdict becomes if it traps."""

    code: str
    subject: str
    detail: str = ""
    place: str = "reject bin"  # where its remedy has a part put, if it has
    equipment: str = ""  # the name of the nest or jaws that `subject` is the label of
    hands_out: bool = False  # the catalogue's remedy would put a hand into a shut gripper
    caution: str = ""  # a sentence that must come before the catalogue's remedy

    @classmethod
    def about(cls, code: str, equipment: Nest | Jaws) -> "Cause":
        return cls(code, equipment.label, equipment=equipment.name)

    @property
    def message(self) -> str:
        return CATALOGUE[self.code].message.format(self.subject)


@dataclass(frozen=True, slots=True, eq=False)
class Verdict:
    """Passed, failed or unknown. It has no truth value, so that unknown cannot hide."""

    answer: bool | None
    evidence: tuple[Evidence, ...]  # the signals that decided it
    cause: Cause

    @property
    def passed(self) -> bool:
        return self.answer is True

    @property
    def failed(self) -> bool:
        return self.answer is False

    @property
    def unknown(self) -> bool:
        return self.answer is None

    @property
    def findings(self) -> list[Finding]:
        return [item.finding for item in self.evidence]

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict may be unknown: test .passed, .failed or .unknown")

    def __eq__(self, other: object) -> bool:
        return bool(self) if isinstance(other, bool) else self is other

    def __hash__(self) -> int:
        return id(self)

    def __str__(self) -> str:
        if self.passed:
            return "passed"
        found = "; ".join(map(str, self.evidence))
        return f"{self.cause.message} ({found})" if found else self.cause.message


def is_unread(verdict: Verdict) -> bool:
    """Tell whether a reading that could decide this verdict is still on its way."""
    return verdict.unknown and any(item.sample.unread for item in verdict.evidence)


def is_settling(verdict: Verdict) -> bool:
    """Tell whether a signal that could decide this verdict is inside its debounce time."""
    return verdict.unknown and any(item.sample.settling for item in verdict.evidence)


def observed(sample: Sample) -> str:
    steady = sample.value is not None and sample.steady_us >= 50_000
    return describe(sample) + (f" for {sample.steady_us / 1e6:.1f} s" if steady else "")


def describe(sample: Sample) -> str:
    if sample.value is None:
        return f"unknown ({sample.problem})"
    return show(sample.value) + (" (forced)" if sample.forced else "")
