"""A run of parts as CSV: a row for each part that has left, and a column for each recorded value.

It is made a page at a time, each in a transaction of its own. So a million parts need little
memory, and whoever takes them slowly holds up neither the journal nor the HMI's other readers.
"""

import time
from collections.abc import Sequence
from typing import TypedDict

from cellctl.journal.tally import Tally
from cellctl.journal.tracing.register import Extent, PartRecord, Selection
from cellctl.reports.period import edges, require_shifts
from cellctl.reports.plant_time import PlantTime
from cellctl.reports.query import Query
from cellctl.reports.site import Site, to_add_up
from cellctl.reports.spreadsheet import BYTE_ORDER_MARK, csv_lines
from cellctl.reports.tables import plain_time

PAGE_PARTS = 2000

_COLUMNS = (
    *("cell", "part", "serial", "outcome", "left_at", "recipe", "batch", "operations", "machines"),
    *("origin", "pocket", "components", "joined_to", "simulated"),
)


class _Source(TypedDict):
    cell: str
    time_zone: str | None
    simulated: bool
    selection: Selection
    extent: Extent


class Page(TypedDict):
    """Some text, and all that is needed to make the next. It is JSON, to go between processes."""

    text: str
    names: list[str]  # of the recorded values
    rest: list[_Source]  # empty on the last page


def first_page(
    cells: Sequence[Tally], query: Query, recipe: str | None, batch: int | None
) -> tuple[Page, list[str]]:
    """Return the heading, and notes on what is left out. Parts that leave later are not in it."""
    counted, notes = to_add_up(cells)
    sites = [Site(tally, query.time_zone) for tally in counted]
    require_shifts(sites, query)
    page = Page(text="", names=[], rest=[])
    for site in sites:
        from_s, to_s = edges(site, query, int(time.time()))
        selection = Selection(from_s=from_s, to_s=to_s, recipe=recipe, batch=batch)
        if found := site.tally.register.survey(selection):
            names, extent = found
            page["names"] += [name for name in names if name not in page["names"]]
            page["rest"].append(
                _Source(
                    cell=site.name,
                    time_zone=site.time_zone,
                    simulated=site.simulated,
                    selection=selection,
                    extent=extent,
                )
            )
    own = [f"data.{name}" if name in _COLUMNS else name for name in page["names"]]
    page["text"] = BYTE_ORDER_MARK + csv_lines([[*_COLUMNS, *own]])
    return page, notes if page["rest"] else [*notes, "No such part has left the cell."]


def next_page(cells: Sequence[Tally], page: Page) -> Page:
    source, *rest = page["rest"]
    [tally] = (each for each in cells if each.cell == source["cell"])
    records = tally.register.page(source["selection"], source["extent"], PAGE_PARTS)
    if records and (last := records[-1].part.id) < source["extent"]["last"]:
        rest.insert(0, source | {"extent": source["extent"] | {"first": last + 1}})
    clock = PlantTime(source["time_zone"])
    rows = (_row(record, source, clock, page["names"]) for record in records)
    return Page(text=csv_lines(rows), names=page["names"], rest=rest)


def _row(record: PartRecord, source: _Source, clock: PlantTime, names: list[str]) -> list[object]:
    part = record.part
    return [
        source["cell"],
        part.id,
        part.serial,
        record.outcome,
        plain_time(clock.show(record.changed_at.timestamp())),
        part.recipe,
        part.batch or None,
        " ".join(part.operations),
        " ".join(part.machines),
        part.origin,
        part.pocket,
        " ".join(map(str, part.components)),
        part.joined_to or None,
        "yes" if source["simulated"] else "no",
        *map(part.data.get, names),
    ]
