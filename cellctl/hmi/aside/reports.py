"""What the reports' routes run in the reader's process."""

from pathlib import Path
from typing import Any

from cellctl.journal import History
from cellctl.model.errors import InputError
from cellctl.model.settings.reporting import SECTIONS
from cellctl.reports.building import build_report
from cellctl.reports.export import Page, first_page, next_page
from cellctl.reports.part import part_report, serial_report
from cellctl.reports.query import Query
from cellctl.reports.spreadsheet import to_csv


def report(
    path: Path, query: Query, part: int | str | None, csv: str | None, now_us: int, with_csv: bool
) -> dict[str, Any] | str:
    """Return the report, one section as CSV, or `{detail}` for what this journal cannot answer.

    `part` is a part's number, or as text its serial number.
    """
    with History.open(path) as history:
        cells = history.tallies()
        try:
            if part is None:
                made = build_report(cells, query, now_us)
            elif isinstance(part, str):
                made = serial_report(cells, part, query.time_zone, now_us)
            else:
                made = part_report(cells, part, query.time_zone, now_us)
        except InputError as error:  # that of a failing journal is raised outside the block
            return {"detail": str(error)}
    if csv is not None:
        return to_csv(made, csv if part is None else "part")
    if with_csv:
        made["csv"] = {
            name: to_csv(made, name) for name in (SECTIONS if part is None else ["part"])
        }
    return made


def begin_export(
    path: Path, query: Query, recipe: str | None, batch: int | None
) -> Page | dict[str, str]:
    with History.open(path) as history:
        cells = history.tallies()
        try:
            return first_page(cells, query, recipe, batch)[0]
        except InputError as error:
            return {"detail": str(error)}


def continue_export(path: Path, page: Page) -> Page:
    with History.open(path) as history:
        return next_page(history.tallies(), page)
