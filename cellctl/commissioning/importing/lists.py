"""Reads the I/O lists that people keep in spreadsheets."""

import re
from collections import defaultdict

from cellctl.commissioning.importing import addresses, headings, naming, sections
from cellctl.commissioning.importing.grid import Row, letters
from cellctl.commissioning.importing.headings import ColumnRole
from cellctl.commissioning.importing.points import (
    Family,
    Listing,
    Place,
    Point,
    UnreadableError,
    quoted,
)
from cellctl.commissioning.importing.tables import SectionLayout, Table
from cellctl.model.signals import ValueType


def read(sheets: list[list[Row]], wanted: Family | None, listing: Listing) -> None:
    cut = [section for rows in sheets for section in sections.cut(rows)]
    layouts = [SectionLayout(section, wanted) for section in cut]
    listing.family = kind = _family(layouts, wanted)
    found: list[tuple[Table, list[Point]]] = []
    for layout in layouts:
        tables = layout.tables(kind)
        found += [(table, _points(table, listing)) for table in tables]
        for other in Family:
            columns = [n for n, family in layout.families.items() if family is other]
            if columns and other is not kind:
                listing.note(
                    layout.place,
                    f"the {other} addresses in column {letters(columns)} were not read; "
                    "--columns or --sheet can choose them instead",
                )
        if layout.roles and not layout.families:
            listing.note(layout.start, "the table that begins here has no addresses")
        if unread := layout.unread(tables):
            listing.note(layout.place, f"the text in column {letters(unread)} was not read")
    read_sheets = {table.rows[0].place.sheet for table, _ in found}
    for sheet in (rows[0].place.sheet for rows in sheets if rows):
        if sheet and sheet not in read_sheets:
            listing.note(Place(0, sheet), f"it has no column of {kind} addresses")
    _check_one_device(found)
    listing.points += [point for _, points in found for point in points]


def _family(layouts: list[SectionLayout], wanted: Family | None) -> Family:
    columns = [(kind, at.roles.get(n)) for at in layouts for n, kind in at.families.items()]
    kinds = {kind for kind, _ in columns}
    if wanted in kinds or not kinds:
        return wanted or Family.FANUC
    headed = {kind for kind, role in columns if role is ColumnRole.ADDRESS}
    return next(kind for kind in Family if kind in (headed or kinds))


def _points(table: Table, listing: Listing) -> list[Point]:
    points = []
    begun = False
    for row in table.rows:
        text = row.text(table.address)
        words = row.text(table.name) or _comment(table, row)
        is_address = addresses.family(text) is not None
        begun |= is_address
        if listing.family is Family.MODBUS and re.fullmatch("[134]0000", text):
            raise UnreadableError(
                f"{row.place} has {text}, so the list may count from 0, and every address would "
                "be off by one; count from 1, or write a table and offset such as holding:0"
            )
        if not text:
            if words and not naming.is_spare(words):
                listing.reject(row.place, words, "has no address")
        elif is_address or words:  # else a title
            try:
                points += _point(table, row, listing.family)
            except _RowError as error:
                listing.reject(row.place, *error.args)
        elif begun and any(c.isdigit() for c in text) and not text.isdecimal():
            listing.reject(row.place, text, "is neither an address nor beside a comment")
    return points


class _RowError(Exception):
    """What in a row is at fault, and the rest of the sentence."""


def _comment(table: Table, row: Row) -> str:
    return next(filter(None, map(row.text, table.comments)), "")


def _point(table: Table, row: Row, kind: Family) -> list[Point]:
    cell = row.cells[table.address]
    name, comment = row.text(table.name), _comment(table, row)
    try:
        spelled = addresses.spell(cell.text, kind, is_number=cell.is_number)
    except ValueError as error:
        raise _RowError(cell.text, cell.doubt or str(error)) from None
    if not (name or comment or spelled.comment):
        return []
    if row.withdrawn:
        raise _RowError(cell.text, row.withdrawn)
    for used in (row.cells[n] for n in table.columns if n in row.cells):
        if used.doubt and used.text in (cell.text, name, comment):
            raise _RowError(used.text, used.doubt)
    value_type, caution = _type(table, row, kind)
    said = headings.IS_OUTPUT.get(headings.keyword(row.text(table.direction)))
    point = Point(
        row.place,
        spelled.address,
        comment or spelled.comment,
        name,
        value_type,
        is_output=spelled.is_output if said is None else said,
        caution=caution,
    )
    return [point]


def _type(table: Table, row: Row, kind: Family) -> tuple[ValueType | None, str]:
    word = headings.keyword(row.text(table.type))
    value_type = headings.TYPES.get(word)
    if word.startswith("string"):  # without its type, two characters would be read as a number
        reason = f"has the type {quoted(row.text(table.type))}; add it by hand, with its length"
        raise _RowError(row.text(table.address), reason)
    if kind is Family.FANUC:  # whose areas fix the type
        return None, "is a real, but is read as a whole number" * (value_type is ValueType.FLOAT32)
    known = value_type or (word in headings.TYPES and kind is not Family.MODBUS)
    if word and not known and (table.types_only or word in headings.TYPES):
        reason = f"has the type {quoted(row.text(table.type))}, which a map cannot hold"
        raise _RowError(row.text(table.address), reason)
    return value_type, ""


def _check_one_device(found: list[tuple[Table, list[Point]]]) -> None:
    """Refuse tables that mostly disagree about the addresses they share: they are two devices."""
    first: dict[str, tuple[int, Point]] = {}
    shared: defaultdict[tuple[int, int], list[tuple[Point, Point]]] = defaultdict(list)
    for index, (_, points) in enumerate(found):
        for point in points:
            owner, earlier = first.setdefault(point.address, (index, point))
            if owner != index:
                shared[owner, index].append((earlier, point))
    for (one, other), pairs in shared.items():
        clashes = [(a, b) for a, b in pairs if a.label.lower() != b.label.lower()]
        if len(clashes) > 1 and 2 * len(clashes) > len(pairs):
            raise _two_devices(found[one][0], found[other][0], *clashes[0])


def _two_devices(one: Table, other: Table, a: Point, b: Point) -> UnreadableError:
    if a.place.sheet != b.place.sheet:
        ways = [f'--sheet "{point.place.sheet}"' for point in (a, b)]
    elif one.address != other.address:
        ways = [f"--columns {table.span}" for table in (one, other)]
    else:
        ways = [f"--rows {t.rows[0].place.line}:{t.rows[-1].place.line}" for t in (one, other)]
    choices = (
        way + (f" for {quoted(table.title)}" if table.title else "")
        for way, table in zip(ways, (one, other), strict=True)
    )
    return UnreadableError(
        f"two tables seem to be for different devices: {a.address} is {quoted(a.label)} in one "
        f"and {quoted(b.label)} in the other; choose with {' or '.join(choices)}"
    )
