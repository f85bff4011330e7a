"""Cuts a sheet at its header rows, and completes the addresses that are bare numbers."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from cellctl.commissioning.importing import addresses, headings
from cellctl.commissioning.importing.grid import Row, SheetCell
from cellctl.commissioning.importing.headings import ColumnRole
from cellctl.commissioning.importing.numbering import NUMBERING, Roles, number, pairs
from cellctl.commissioning.importing.points import Family

_NO_NUMBER = re.compile(r"\W+|\(.*\)|\[.*\]|n/?a|nan|-?inf(?:inity)?|null|none|tbd", re.I)
_DIRECTION = re.compile(r"(?:\w+ )?(?:in|out)puts?:?", re.I)


@dataclass
class Section:
    """The rows under one header. Tables may stand side by side in it."""

    roles: Roles = field(default_factory=dict)  # of each column with a heading
    titles: dict[int, str] = field(default_factory=dict)  # the lowest text above the header
    rows: list[Row] = field(default_factory=list)
    numbered: set[int] = field(default_factory=set)  # columns of numbers under a DI or DO


def cut(rows: list[Row]) -> list[Section]:
    sections = [Section()]
    areas: dict[int, str] = {}  # columns of numbers, by the DI or DO that heads them
    titles: dict[int, str] = {}
    headers = [index for index, row in enumerate(rows) if is_header(row)]
    ends = dict(pairwise([-1, *headers, len(rows)]))
    paired = pairs(rows[: ends[-1]], {})
    for index, row in enumerate(rows):
        _follow_areas(row, areas)
        if index in ends:
            roles = {n: headings.role(cell.text) for n, cell in row.cells.items()}
            sections.append(Section(roles, titles))
            titles, paired = {}, pairs(rows[index + 1 : ends[index]], roles)
            continue
        typed, row = row, _completed(row, areas, paired)
        sections[-1].numbered.update(
            n for n in row.cells if n in areas and row.cells[n] != typed.cells[n]
        )
        titles = {} if has_address(row) else {n: cell.text for n, cell in row.cells.items()}
        sections[-1].rows.append(row)
    return [section for section in sections if section.rows]


def has_address(row: Row) -> bool:
    return any(addresses.family(cell.text) for cell in row.cells.values())


def is_header(row: Row) -> bool:
    texts = [cell.text for cell in row.cells.values()]
    if has_address(row) or any(number(text) for text in texts):
        return False
    roles = [role for text in texts if (role := headings.role(text))]
    if len(roles) == 1 and len(texts) > 1:
        # "Robot, Description" is a header, but "DX3, Label" is a row with a mistake.
        has_digit = any(c.isdigit() for text in texts for c in text)
        return roles[0] in (ColumnRole.ADDRESS, ColumnRole.COMMENT) and not has_digit
    return len(roles) > 1 and set(roles) != {ColumnRole.OTHER}


def _follow_areas(row: Row, areas: dict[int, str]) -> None:
    for column, cell in row.cells.items():
        if number(cell.text) or _NO_NUMBER.fullmatch(cell.text) or cell.doubt:
            continue
        beside = row.text(column + 1)
        area = addresses.area(cell.text)
        if len(row.cells) == 1 and (area or _DIRECTION.fullmatch(cell.text)):
            areas.pop(column - 1, None)  # a new title over the comments ends the numbers' too
        if area and not number(beside):
            areas[column] = area
        elif headings.role(cell.text) in NUMBERING:
            continue
        elif not (beside and any(c.isdigit() for c in cell.text)):  # else a mistyped number
            areas.pop(column, None)  # another heading, so the numbers below mean something else


def _completed(row: Row, areas: dict[int, str], paired: dict[int, int]) -> Row:
    cells = dict(row.cells)
    spelled = {addresses.area_of(cell.text) for cell in cells.values()}
    for column, cell in row.cells.items():
        area = addresses.area(cell.text)
        typed = column in paired and area not in spelled
        if typed and area and _complete(cells, paired[column], area):
            del cells[column]
    for column, area in areas.items():
        beside = row.text(column + 1)
        if addresses.area_of(beside) != area and addresses.family(beside) is not Family.MODBUS:
            _complete(cells, column, area)
    return row._replace(cells=cells)


def _complete(cells: dict[int, SheetCell], column: int, area: str) -> bool:
    if column in cells and (digits := number(cells[column].text)):
        cells[column] = SheetCell(f"{area}[{digits}]", cells[column].doubt)
        return True
    return False
