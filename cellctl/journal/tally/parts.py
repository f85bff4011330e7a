"""Each part's history, in one compressed row, which is a tenth of the size of its events."""

import json
import zlib
from typing import Any, TypeAlias

from sqlalchemy import Connection, select

from cellctl.journal.columns import dump_json
from cellctl.journal.tables import by_key, part_histories

# Event, Unix milliseconds and cycle. Then "custody", owner, toward, condition, uncertain and
# reason, with operations and begun if the part has either; or "proof", which proof, result and
# reason.
Line: TypeAlias = list[Any]

_LOAD = select(part_histories.c.history).where(by_key(part_histories))
_SAVE = part_histories.update().where(by_key(part_histories))


def read_lines(connection: Connection, cell: str, part: int) -> list[Line]:
    """Return nothing for a damaged row too, which must not keep faults from being journaled."""
    stored = connection.scalar(_LOAD, {"of_cell": cell, "of_part": part})
    try:
        return [] if stored is None else list(json.loads(zlib.decompress(stored)))
    except zlib.error:
        return []


def add_lines(connection: Connection, cell: str, part: int, lines: list[Line]) -> None:
    row = {"history": zlib.compress(dump_json(read_lines(connection, cell, part) + lines).encode())}
    if not connection.execute(_SAVE, {"of_cell": cell, "of_part": part, **row}).rowcount:
        connection.execute(part_histories.insert(), {"cell": cell, "part": part, **row})
