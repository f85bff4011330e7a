"""One part's whole history."""

from collections.abc import Sequence
from typing import Any

from cellctl.journal.tally import PartEntry, Tally
from cellctl.model.errors import InputError
from cellctl.model.parts.part import EXCEPTION_ROUTE
from cellctl.reports.part_faults import without_other_parts
from cellctl.reports.site import Site, heading


def part_report(
    cells: Sequence[Tally], part: int, time_zone: str | None, now_us: int | None = None
) -> dict[str, Any]:
    if len(cells) > 1:
        raise InputError("Each cell numbers its own parts, so name the cell.")
    entries = cells[0].part(part) if cells else []
    if not entries:
        raise InputError(f"The journal has no part {part}.")
    site = Site(cells[0], time_zone)
    if site.map:
        entries = list(without_other_parts(entries, site.map))
    latest: dict[str, Any] = next(
        (entry.data for entry in reversed(entries) if entry.kind == "custody"), {}
    )
    history = [
        {
            "at": site.clock.show(entry.at_ms / 1000, "milliseconds"),
            "cycle": entry.cycle,
            "kind": entry.kind,
            "text": _tell(site, entry),
            **entry.data,
        }
        for entry in entries
    ]
    names = ("owner", "condition", "uncertain", "operations", "begun")
    state = {name: latest.get(name) for name in names}
    return heading([site]) | {
        "cells": [site.to_json(now_us)],
        "part": {"id": part, **state, "history": history},
    }


def _tell(site: Site, entry: PartEntry) -> str:
    data = entry.data
    if entry.kind == "fault":
        who = data["acknowledged_by"]
        answer = f"acknowledged by {who}" if who is not None else "not acknowledged"
        comment = f": {data['comment']}" if data["comment"] else ""
        return f"Fault {data['id']}: {data['message']}; {answer}{comment}"
    if entry.kind == "comment":
        return f"Comment on fault {data['fault']} by {data['user']}: {data['comment']}"
    if entry.kind == "proof":
        reason = f": {data['reason']}" if data["reason"] else ""
        result = data["result"] if data["result"] == "failed" else f"was {data['result']}"
        return f"The {data['proof']} proof {result}{reason}"
    facts = (
        data["condition"],
        data["uncertain"] and "uncertain",
        data["operations"] and f"through {' and '.join(data['operations'])}",
        data["begun"] and f"{data['begun']} begun",
    )
    return f"{_whereabouts(site, data)} ({', '.join(filter(None, facts))}): {data['reason']}"


def _whereabouts(site: Site, data: dict[str, Any]) -> str:
    def label(name: str) -> str:
        place = site.map.place(name) if site.map else None
        return place.label if place else name

    if data["owner"] is None:
        return "Gone"
    if data["toward"]:
        return f"From the {label(data['owner'])} to the {label(data['toward'])}"
    return f"{'On' if data['owner'] == EXCEPTION_ROUTE else 'In'} the {label(data['owner'])}"
