"""What a file says, before any device or map is considered."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from cellctl.model.signals import ValueType


class Family(StrEnum):
    """A way of writing addresses. Of several in one list, the earliest here is preferred."""

    FANUC = "FANUC"
    OPCUA = "OPC UA"
    LOGIX = "Logix"
    MODBUS = "Modbus"


class Place(NamedTuple):
    line: int  # from 1; in a workbook, the row. 0 is the whole file or sheet
    sheet: str = ""

    def __str__(self) -> str:
        if not self.sheet:
            return f"line {self.line}" if self.line else ""
        return f'sheet "{self.sheet}"' + (f", row {self.line}" if self.line else "")


class Remark(NamedTuple):
    place: Place
    text: str


@dataclass(frozen=True, slots=True)
class Point:
    place: Place
    address: str  # as a map spells it
    comment: str = ""
    name: str = ""
    type: ValueType | None = None
    is_output: bool = False  # by the file's word; the device may still refuse writes
    alias: str = ""  # another address of the same point
    caution: str = ""  # for the user to hear if the point is imported

    @property
    def label(self) -> str:
        return self.comment or self.name


@dataclass(slots=True)
class Listing:
    family: Family = Family.FANUC
    points: list[Point] = field(default_factory=list)
    unused: list[Remark] = field(default_factory=list)  # rows, each with the reason
    notes: list[Remark] = field(default_factory=list)

    def reject(self, place: Place, what: str, reason: str) -> None:
        self.unused.append(Remark(place, f"{quoted(what)} {reason}"))

    def note(self, place: Place, text: str) -> None:
        self.notes.append(Remark(place, text))


class UnreadableError(Exception):
    """The file as a whole cannot be imported. The message names the cause, but not the file."""


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'
