"""A part's whole history, with those of its components. It is found by number or by serial."""

import json
from collections.abc import Sequence
from typing import Any

from cellctl.journal.tally import PartEntry, Tally
from cellctl.model.errors import InputError
from cellctl.model.parts.part import EXCEPTION_ROUTE, Part
from cellctl.reports.part_faults import without_other_parts
from cellctl.reports.site import Site, heading

MOST_LEVELS = 20  # of components within components: a program may join each part to the next

_STATE = ("owner", "condition", "uncertain", "operations", "begun")
_FACTS = ("serial", "recipe", "batch", "origin", "pocket")


def part_report(
    cells: Sequence[Tally], part: int, time_zone: str | None, now_us: int | None = None
) -> dict[str, Any]:
    if len(cells) > 1:
        raise InputError("Each cell numbers its own parts, so name the cell.")
    if not (cells and cells[0].register.part(part)):
        raise InputError(f"The journal has no part {part}.")
    site = Site(cells[0], time_zone)
    described = _describe(site, part)  # before the heading, since it may add a note
    return heading([site]) | {"cells": [site.to_json(now_us)], "part": described}


def serial_report(
    cells: Sequence[Tally], serial: str, time_zone: str | None, now_us: int | None = None
) -> dict[str, Any]:
    """Search every cell, even one that was set aside, since a part may pass through several."""
    found = [
        (Site(tally, time_zone), numbers)
        for tally in cells
        if (numbers := tally.register.with_serial(serial.strip()))
    ]
    if not found:
        raise InputError(f"No part has the serial number {json.dumps(serial)}.")
    sites = [site for site, _ in found]
    parts = [_describe(site, number) for site, numbers in found for number in numbers]
    several = [f"{len(parts)} parts have this serial number."] * (len(parts) > 1)
    return heading(sites, several) | {
        "cells": [site.to_json(now_us) for site in sites],
        "parts": parts,
    }


def _describe(site: Site, number: int, level: int = 0) -> dict[str, Any]:
    register = site.tally.register
    record = register.part(number)  # the plant lacks one that was pruned before it was forwarded
    part = record.part if record else Part(number, None)
    entries = site.tally.part(number)
    if site.map:
        entries = list(without_other_parts(entries, site.map))
    latest: dict[str, Any] = next(
        (entry.data for entry in reversed(entries) if entry.kind == "custody"), {}
    )
    whole = register.part(part.joined_to) if part.joined_to else None
    components = part.components if level < MOST_LEVELS else ()
    if components != part.components:
        site.notes.append(f"The components of part {number} are left out; ask for that part.")
    return {
        "id": number,
        "cell": site.name,
        "simulated": site.simulated,
        **{name: latest.get(name) for name in _STATE},
        "outcome": record and record.outcome,
        **{name: getattr(part, name) or None for name in _FACTS},
        "machines": list(part.machines),
        "data": dict(part.data),
        "joined_to": whole and {"id": whole.part.id, "serial": whole.part.serial or None},
        "components": [_describe(site, each, level + 1) for each in components],
        "history": [
            {
                "at": site.clock.show(entry.at_ms / 1000, "milliseconds"),
                "cycle": entry.cycle,
                "kind": entry.kind,
                "text": _tell(site, entry),
                **entry.data,
            }
            for entry in entries
        ],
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
