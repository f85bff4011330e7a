"""What a report is asked for, checked before anything is read."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from cellctl.config.sections.reports import check_time_zone
from cellctl.model.errors import InputError
from cellctl.model.settings.reporting import GRAIN_MIN

_YEARS = range(1971, 3000)  # Windows cannot convert a local time outside these


class Bound(NamedTuple):
    local: datetime  # by the plant's clock, so without a zone
    whole_day: bool


@dataclass(frozen=True, slots=True)
class Query:
    start: Bound | None = None
    end: Bound | None = None
    by: str | None = None  # shift, day, cell or recipe
    time_zone: str | None = None  # in place of each map's
    shift: str | None = None  # this or last, in place of a start and an end

    @classmethod
    def parse(
        cls,
        *,
        first: str | None = None,
        last: str | None = None,
        month: str | None = None,
        by: str | None = None,
        time_zone: str | None = None,
        shift: str | None = None,
    ) -> Self:
        if time_zone is not None:
            _check_zone(time_zone)
        if shift is not None:
            if (first, last, month) != (None, None, None):
                raise InputError("Give either a shift, or a month, or from and to.")
            return cls(by=by, time_zone=time_zone, shift=shift)
        if month is not None:
            if first is not None or last is not None:
                raise InputError("Give either a month, or from and to.")
            return cls(*_month(month), by, time_zone)
        start, end = (None if text is None else _bound(text) for text in (first, last))
        if end and end.whole_day:
            end = Bound(end.local + timedelta(days=1), whole_day=True)
        if start and end and end.local <= start.local:
            raise InputError(f"The period from {first} to {last} ends before it begins.")
        return cls(start, end, by, time_zone)


def _check_zone(name: str) -> None:
    try:
        check_time_zone(name)
    except ValueError as error:
        raise InputError(f'There is no time zone "{name}"; {error}') from None


def _local(text: str, form: str) -> datetime | None:
    try:
        local = datetime.fromisoformat(text) if re.fullmatch(form, text, re.ASCII) else None
    except ValueError:
        return None
    return local if local and local.year in _YEARS else None


def _bound(text: str) -> Bound:
    local = _local(text, r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d)?")
    if local is None:
        raise InputError(f'"{text}" is not a date such as 2030-01-31 or 2030-01-31T06:00.')
    if local.minute % GRAIN_MIN:
        raise InputError(f'"{text}" is too fine: a period goes in steps of {GRAIN_MIN} minutes.')
    return Bound(local, whole_day=":" not in text)


def _month(text: str) -> tuple[Bound, Bound]:
    first = _local(f"{text}-01", r"\d{4}-\d\d-01")
    if first is None:
        raise InputError(f'"{text}" is not a month such as 2030-01.')
    following = (first + timedelta(days=31)).replace(day=1)
    return Bound(first, whole_day=True), Bound(following, whole_day=True)
