"""The bodies of the history routes. These run in the reader's process, never in the service's.

Each returns None for what the journal does not have.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from cellctl.config import MapError, parse_map
from cellctl.hmi.aside import sentences
from cellctl.hmi.layout import layout_of
from cellctl.journal import AuditRecord, CycleRecord, FaultRecord, Filter, History, PrunedError
from cellctl.model.cellmap import CellMap
from cellctl.model.commands import SetOutput
from cellctl.model.equipment import Indexer, Machine
from cellctl.proving.playback.building import Band, Extent, Playback, play_back
from cellctl.proving.playback.thinning import thin
from cellctl.proving.playback.traces import Trace
from cellctl.recording import DamagedError
from cellctl.reports.site import Site

_MOST_STEPS = 1_000_000  # about what can be read before the request is given up
STEPS_AFTER_A_FAULT = 20_000  # whoever comes for one need not wait for all that followed it


def faults(journal: Path, limit: int, before: int | None, wanted: Filter) -> dict[str, Any]:
    with History.open(journal) as history:
        found = history.faults(limit + 1, before, _with_edges(history, wanted))
        shown = [record.to_json() for record in found[:limit]]
        return {"faults": shown, **_page(history, found, limit)}


def cycles(journal: Path, limit: int, before: int | None, wanted: Filter) -> dict[str, Any]:
    with History.open(journal) as history:
        found = history.cycles(limit + 1, before, _with_edges(history, wanted))
        return {"cycles": found[:limit], **_page(history, found, limit)}


def audit(journal: Path, limit: int, before: int | None, wanted: Filter) -> dict[str, Any]:
    with History.open(journal) as history:
        found = history.audit(
            limit + 1, before, _with_edges(history, wanted), sentences.actions_saying
        )
        shown = [_entry(history, record) for record in found[:limit]]
        return {"audit": shown, **_page(history, found, limit)}


def _with_edges(history: History, wanted: Filter) -> Filter:
    """Work out when the wanted shift was worked, by the calendar that reports use."""
    if not (wanted.shift and wanted.start and wanted.end):
        return wanted
    period = int(wanted.start.timestamp()), math.ceil(wanted.end.timestamp())
    windows = [each for tally in history.tallies() for each in Site(tally).clock.shifts(*period)]
    edges_s = (
        s for each in windows if each.shift == wanted.shift for s in (each.from_s, each.to_s)
    )
    return replace(wanted, edges=tuple(datetime.fromtimestamp(at_s, UTC) for at_s in edges_s))


def _entry(history: History, record: AuditRecord) -> dict[str, Any]:
    ran_as = history.cycle_of(record)
    machines = _machines_in(history, ran_as) if ran_as and record.action == SetOutput.name else ()
    return {each.name: getattr(record, each.name) for each in fields(record)} | {
        "sentence": sentences.sentence(record, machines),
        "answer": sentences.answer(record, ran_as),
        "ran_as": ran_as and ran_as.id,
    }


def _machines_in(history: History, cycle: CycleRecord) -> tuple[Machine | Indexer, ...]:
    """By the map as it was then, in which an output may have had another use than now."""
    with suppress(PrunedError, DamagedError, MapError):
        if recording := history.recording(cycle.id):
            return _machines_of(recording.run.map_text, recording.run.map_path)
    return ()


@lru_cache(maxsize=8)
def _machines_of(map_text: str, map_path: str) -> tuple[Machine | Indexer, ...]:
    cellmap = parse_map(map_text, Path(map_path))
    return (*cellmap.machines.values(), *cellmap.indexers.values())


def _page(
    history: History, records: Sequence[FaultRecord | CycleRecord | AuditRecord], limit: int
) -> dict[str, Any]:
    """Given one record too many, tell whether there is an older page."""
    older = records[limit - 1].id if len(records) > limit else None
    return {"older": older, "codes": history.codes()}


def fault(journal: Path, fault_id: int) -> dict[str, Any] | None:
    with History.open(journal) as history:
        record = history.fault(fault_id)
        if record is None:
            return None
        return record.to_json() | {"latest_cycle": record.cycle or history.cycle_before(fault_id)}


def cycle(journal: Path, cycle_id: int, fault_id: int | None) -> dict[str, Any] | None:
    with History.open(journal) as history:
        neighbours = {
            "previous": cycle_id - 1 or None,
            "next": cycle_id + 1 if cycle_id < history.last_cycle() else None,
        }
        try:
            recording = history.recording(cycle_id)
        except (PrunedError, DamagedError) as error:
            [listed] = history.cycles(1, cycle_id + 1)
            return {"cycle": listed, **neighbours, "notes": [str(error)]}
    if recording is None:
        return None
    playback = play_back(recording, Extent(_MOST_STEPS, fault_id, STEPS_AFTER_A_FAULT))
    focus_us = next((at_us for at_us, fault in playback.faults if fault.id == fault_id), None)
    return {"cycle": recording.cycle, **neighbours, **_diagram(thin(playback, focus_us))}


def _diagram(playback: Playback) -> dict[str, Any]:
    return {
        "layout": layout_of(playback.cellmap),  # as it was then, which may not be as it is now
        "duration_us": playback.duration_us,
        "notes": playback.notes,
        "traces": [_trace(trace, playback.cellmap) for trace in playback.traces],
        "phases": _bands(playback.phases),
        "holds": _bands(playback.holds),
        "moves": _bands(playback.moves),
        "faults": [{"at_us": at_us, **fault.to_json()} for at_us, fault in playback.faults],
        "events": [happening._asdict() for happening in playback.happenings],
        "keyframes": playback.keyframes,
        "shown": [shown._asdict() for shown in playback.shown],
    }


def _bands(bands: list[Band]) -> list[dict[str, Any]]:
    return [band._asdict() for band in bands]


def _trace(trace: Trace, cellmap: CellMap) -> dict[str, Any]:
    signal = trace.signal
    return {
        "name": signal.name,
        "label": signal.label or signal.name,
        "source": f"{signal.device} {signal.address}",
        "output": signal.is_output,
        "handshake": signal.name in cellmap.registers,
        "changes": trace.changes,
        "written": trace.written,
    }
