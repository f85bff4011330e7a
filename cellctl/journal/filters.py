"""What a list of cycles, faults or audit entries is narrowed to, as conditions for SQLite.

The wall clock can step back, so a period is never taken for one unbroken run of ids.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeAlias

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    case,
    exists,
    false,
    func,
    or_,
    select,
    true,
    type_coerce,
)

from cellctl.journal.columns import readable
from cellctl.journal.tables import audit, comments, cycles, faults, rejects
from cellctl.model.faults import Reaction
from cellctl.model.steps.outcomes import OUTCOMES

Conditions: TypeAlias = list[ColumnElement[bool]]
# Gives the actions whose sentences contain a word: those of a user, and those of nobody.
Wording: TypeAlias = Callable[[str], tuple[Collection[str], Collection[str]]]

_FEW_CYCLES = 50_000  # so few ids are quickly sorted, however far apart they lie
_PUNCTUATION = '.,:;"“”'


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """A row must meet all that is given. docs/api.md says what each means for each list."""

    start: datetime | None = None
    end: datetime | None = None  # the first instant that is left out
    shift: str = ""  # the journal knows no calendar, so its reader turns this into `edges`
    edges: tuple[datetime, ...] | None = None  # rising: each start and end of the only stretches
    number: int | None = None
    faulted: bool = False
    rejected: bool = False  # for cycles alone
    code: str = ""
    text: str = ""

    @property
    def words(self) -> list[str]:
        words = (word.strip(_PUNCTUATION) or word for word in readable(self.text).split())
        return list(dict.fromkeys(words))


def for_faults(cell: str, wanted: Filter) -> Conditions:
    found = _within(faults.c.raised_at, wanted)
    if wanted.number is not None:
        found.append(faults.c.id == wanted.number)
    if wanted.faulted:
        found.append(faults.c.reaction != Reaction.WARN)
    if wanted.code:
        found.append(faults.c.code == wanted.code)
    return found + [_fault_mentions(cell, word) for word in wanted.words]


def for_cycles(connection: Connection, cell: str, wanted: Filter) -> Conditions:
    def with_fault(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        faulted = select(faults.c.cycle).where(faults.c.cell == cell, faults.c.cycle.is_not(None))
        return cycles.c.id.in_(faulted.where(*conditions))

    if wanted.rejected:  # by when the part left, as a report counts it
        left = select(rejects.c.cycle).filter_by(cell=cell).where(*_within(rejects.c.at, wanted))
        period: Conditions = [cycles.c.id.in_(left)]
    else:
        period = _started_within(connection, cell, wanted)
    found: Conditions = []
    if wanted.number is not None:
        found.append(cycles.c.id == wanted.number)
    if wanted.code:
        found.append(with_fault(faults.c.code == wanted.code))
    elif wanted.faulted:
        found.append(with_fault())
    for word in wanted.words:
        mentioned = with_fault(_fault_mentions(cell, word))
        is_outcome = word.lower() in OUTCOMES
        found.append((cycles.c.outcome == word.lower()) | mentioned if is_outcome else mentioned)
    return found + period  # SQLite tries them in order, and a shift's test costs the most


def for_audit(cell: str, wanted: Filter, wording: Wording | None) -> Conditions:
    fault, part, cycle = (
        func.json_extract(audit.c.args, f"$.{key}") for key in ("fault", "part", "cycle")
    )
    found = _within(audit.c.at, wanted)
    if wanted.number is not None:
        found.append(or_(*(each == wanted.number for each in (fault, part, cycle, audit.c.cycle))))
    if wanted.faulted:
        found.append(audit.c.refusal.is_not(None))
    if wanted.code:
        found.append(fault.in_(select(faults.c.id).filter_by(cell=cell, code=wanted.code)))
    return found + [_entry_mentions(word, wording) for word in wanted.words]


def _within(time: ColumnElement[datetime], wanted: Filter) -> Conditions:
    since = [time >= wanted.start] if wanted.start else []
    until = [time < wanted.end] if wanted.end else []
    return since + until + ([] if wanted.edges is None else [_in_a_stretch(time, wanted.edges)])


def _in_a_stretch(
    time: ColumnElement[datetime], edges: Sequence[datetime], passed: int = 0
) -> ColumnElement[bool]:
    """Search by halves whether an odd number of edges has passed, since a year has 730 or more."""
    if not edges:
        return true() if passed % 2 else false()
    half = len(edges) // 2
    later = _in_a_stretch(time, edges[half + 1 :], passed + half + 1)
    return case((time >= edges[half], later), else_=_in_a_stretch(time, edges[:half], passed))


def _started_within(connection: Connection, cell: str, wanted: Filter) -> Conditions:
    """Take the ids from the index of times, which spares a walk down from the newest cycle."""
    exactly = _within(cycles.c.started_at, wanted)
    if not (period := _within(cycles.c.started_at, replace(wanted, edges=None))):
        return exactly
    ids = select(cycles.c.id).where(cycles.c.cell == cell, *period).correlate(None)
    counted = select(func.count()).select_from(ids.limit(_FEW_CYCLES).subquery())
    if connection.execute(counted).scalar_one() < _FEW_CYCLES:
        return [cycles.c.id.in_(ids.where(*exactly[len(period) :]))]
    ends = ids.with_only_columns(func.min(cycles.c.id), func.max(cycles.c.id))
    return [*exactly, cycles.c.id.between(*connection.execute(ends).one())]


def _fault_mentions(cell: str, word: str) -> ColumnElement[bool]:
    said = _contains(word, comments.c.text, comments.c.user_name)
    names = ("message", "code", "step", "expected", "observed", "acknowledged_by")
    return _contains(word, *(faults.c[name] for name in names)) | faults.c.id.in_(
        select(comments.c.fault).where(comments.c.cell == cell, said)
    )


def _entry_mentions(word: str, wording: Wording | None) -> ColumnElement[bool]:
    of_users, of_nobody = wording(word) if wording else ((), ())
    values = func.json_tree(audit.c.args).table_valued("atom")
    in_values: ColumnElement[bool] = exists().where(_contains(word, values.c.atom))
    if word.isascii() and not {'"', "\\"} & set(word):
        # JSON stores such a word as it is, so most rows need not be parsed.
        in_values = _contains(word, audit.c.args) & in_values
    return or_(
        audit.c.action.in_(of_users) & (audit.c.user_name != ""),
        audit.c.action.in_(of_nobody) & (audit.c.user_name == ""),
        _contains(word, audit.c.user_name, audit.c.action, audit.c.refusal),
        in_values,
    )


def _contains(word: str, *columns: ColumnElement[Any]) -> ColumnElement[bool]:
    """Match in either case, with no character of the word taken for a wildcard."""
    if word.isascii():
        return or_(*(type_coerce(c, Text).contains(word, autoescape=True) for c in columns))
    # LIKE is the faster, but knows the capitals of ASCII alone.
    pattern = f"*{''.join(map(_either_case, word))}*"
    return or_(*(type_coerce(column, Text).bool_op("GLOB")(pattern) for column in columns))


def _either_case(character: str) -> str:
    cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 or character in "*?[" else character
