"""Which parts have each serial number, in the order in which they got it."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from cellctl.journal.tables import by_key, serials
from cellctl.model.parts.part import Change, Duplicate, Part
from cellctl.model.steps.events import Event, Kind

# Built once: a grip waits for its commit, and building a statement takes longer than running it.
_ADD = serials.insert()
_GIVEN_IN = select(serials.c.event).where(by_key(serials))
_HOLDERS = (
    select(serials.c.part)
    .where(serials.c.cell == bindparam("of_cell"), serials.c.serial == bindparam("of_serial"))
    .order_by(serials.c.event)
)
_FIRST_HOLDER = _HOLDERS.limit(1)


def note_serial(connection: Connection, cell: str, part: int, serial: str, event: int) -> None:
    """Every later event of the part repeats its serial number, and only the first counts."""
    if _given_in(connection, cell, part, serial) is None:
        connection.execute(_ADD, {"cell": cell, "serial": serial, "part": part, "event": event})


def holders(connection: Connection, cell: str, serial: str) -> list[int]:
    return list(connection.scalars(_HOLDERS, {"of_cell": cell, "of_serial": serial}))


def duplicates_among(connection: Connection, cell: str, parts: Iterable[Part]) -> list[Duplicate]:
    """Return those whose serial number another part got first."""
    found = []
    for part in parts:
        key = {"of_cell": cell, "of_serial": part.serial}
        if part.serial and (first := connection.scalar(_FIRST_HOLDER, key)) not in (None, part.id):
            found.append(Duplicate(part.id, part.serial, first))
    return found


def duplicates_in(connection: Connection, cell: str, stored: Iterable[Event]) -> list[Duplicate]:
    """Return the duplicates that these events made, whichever transaction stored them."""
    named = [
        Part.from_json(data)
        for event, kind, data in stored
        if kind is Kind.CUSTODY
        and data.get("serial")
        and data["change"] == Change.RECORDED
        and _given_in(connection, cell, data["id"], data["serial"]) == event
    ]
    return duplicates_among(connection, cell, named)


def _given_in(connection: Connection, cell: str, part: int, serial: str) -> int | None:
    key = {"of_cell": cell, "of_serial": serial, "of_part": part}
    event: int | None = connection.scalar(_GIVEN_IN, key)
    return event
