"""The results so far, kept in a file beside the map."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from cellctl.commissioning.checkout.points import points_of
from cellctl.commissioning.checkout.results import Result, Verdict
from cellctl.commissioning.checkout.switches import swap
from cellctl.files.drafts import replace_file
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError


@dataclass(frozen=True)
class _Kept:
    entry: str
    result: Result


@dataclass(frozen=True)
class _File:
    checkout: Literal[1]
    points: dict[str, _Kept]


_FORMAT = TypeAdapter(_File)


class Progress:
    def __init__(self, cellmap: CellMap) -> None:
        self.map = cellmap
        self.map_sha256 = hashlib.sha256(cellmap.text.encode()).hexdigest()
        self.points = points_of(cellmap)
        self.path = cellmap.path.with_suffix(".checkout.json")
        try:
            self._kept = _FORMAT.validate_json(self.path.read_bytes()).points
        except FileNotFoundError:
            self._kept = {}
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from None
        except ValidationError:
            why = "is not a checkout's progress, or is damaged; move it away to start afresh"
            raise InputError(f"{self.path} {why}.") from None

    def note(self, name: str, result: Result) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._kept[name] = _Kept(self.points[name].entry, replace(result, at=result.at or now))
        self.save()

    def save(self) -> None:
        replace_file(self.path, _FORMAT.dump_json(_File(1, self._kept), indent=2) + b"\n")

    def result(self, name: str) -> Result:
        """Return what is known of a point. It takes the findings at two to make a swapped pair."""
        result = self._found(name)
        if result.verdict is Verdict.MISWIRED:
            for other in (other for other in result.others if other in self.points):
                theirs = self._found(other)
                if theirs.verdict is Verdict.MISWIRED and name in theirs.others:
                    return replace(swap(self.map, other, "each arrive at the other"), at=result.at)
        return result

    def _found(self, name: str) -> Result:
        if (kept := self._kept.get(name)) is None:
            return Result(Verdict.UNCHECKED)
        if kept.entry != self.points[name].entry and kept.result.verdict != Verdict.NOT_PUT_BACK:
            return Result(Verdict.UNCHECKED, "Its entry in the map has changed since its check.")
        return kept.result

    @property
    def results(self) -> dict[str, Result]:
        return {name: self.result(name) for name in self.points}

    @property
    def all_good(self) -> bool:
        return all(result.verdict is Verdict.GOOD for result in self.results.values())

    @property
    def summary(self) -> str:
        verdicts = [result.verdict for result in self.results.values()]
        return ", ".join(f"{verdicts.count(v)} {v.words}" for v in Verdict if v in verdicts)
