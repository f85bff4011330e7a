"""A section of a report as CSV that Excel opens properly, and in which no text is a formula."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from cellctl.reports.tables import Row, card_rows, plain_time

BYTE_ORDER_MARK = "\ufeff"  # or Excel reads the file in the computer's code page
# Where the list separator is a semicolon, Excel starts a new cell after each one, quoted or not.
# Some locales take the full-width signs for the plain ones.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def to_csv(report: dict[str, Any], section: str) -> str:
    """Every row says its period and whether it is simulated, since rows get pasted elsewhere."""
    mark: Row = {"simulated": "yes" if report["simulated"] else "no"}
    mark |= _period(report["cells"])
    rows = card_rows(report, section) or [{"note": "nothing in this period"}]
    columns = [*dict.fromkeys(name for row in rows for name in row if name not in mark), *mark]
    return BYTE_ORDER_MARK + csv_lines([columns, *(map((mark | row).get, columns) for row in rows)])


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, dialect="excel").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _period(cells: list[dict[str, Any]]) -> Row:
    """Return the widest period of any cell. A part's history has only the time it was read."""
    period: Row = {}
    for column, key, widest in (
        ("period_from", "from", min),
        ("period_to", "to", max),
        ("as_of", "as_of", max),
    ):
        if any(key in cell for cell in cells):
            times = [cell[key] for cell in cells if cell[key]]
            period[column] = (
                plain_time(widest(times, key=datetime.fromisoformat)) if times else None
            )
    return period


def _inert(value: object) -> object:
    if not isinstance(value, str) or value.isalnum():
        return value
    if not value.isprintable():
        value = "".join(letter if letter.isprintable() else " " for letter in value)
    return _FORMULA.sub(r"\1'", value)
