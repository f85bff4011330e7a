"""A new journal from which a supervisor sets out as the recorded one did."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cellctl.journal import Journal, Recording
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError
from cellctl.model.parts.part import Change, Part
from cellctl.model.steps.events import Event, Kind
from cellctl.model.steps.frames import Frame, Step
from cellctl.proving.stored_run import run_to_store


def write_starting_journal(path: Path, recording: Recording, cellmap: CellMap) -> None:
    """Give it all that the cycle began with, and the serial numbers that it found to be taken."""
    if path.exists():
        raise InputError(f"{path} exists; --new-journal takes a new name.")
    # Start is refused while a part is in doubt. The sensors raise that doubt again once it plays.
    parts = [replace(part, uncertain=False, evidence=()) for part in recording.start.parts]
    if lost := next((part for part in parts if part.owner not in cellmap.places), None):
        raise InputError(f'The cycle began with a part at "{lost.owner}", which this map lacks.')
    reason = f"as cycle {recording.cycle.id} of another journal began"
    said = {"change": str(Change.UPDATED), "reason": reason}
    named = said | {"change": str(Change.RECORDED)}
    facts: list[tuple[Kind, dict[str, Any]]] = [
        *((Kind.CUSTODY, part.to_json() | named) for part in _first_holders(recording)),
        *((Kind.CUSTODY, part.to_json() | said) for part in parts),
        *((Kind.MEMORY, {"key": k, "value": v}) for k, v in recording.start.memory.items()),
        *(
            (Kind.KEPT, {"key": key, "value": value, "reason": reason})
            for key, value in recording.start.kept.items()
        ),
    ]
    events = [Event(number, *fact) for number, fact in enumerate(facts, 1)]
    with Journal.open(path, create=True) as journal:
        journal.claim(cellmap.cell, "played")
        journal.begin_run(run_to_store(cellmap, None))
        journal.write([(Step(Frame(0), events=events), datetime.now(UTC))])


def _first_holders(recording: Recording) -> list[Part]:
    """Return the parts, gone before the cycle, whose serial numbers it gave again."""
    start = recording.start
    present = {part.id for part in start.parts}
    taken = {
        each.earlier: Part(each.earlier, None, serial=each.serial)
        for step in recording.steps
        for each in step.frame.duplicates
        if each.earlier <= start.last_part and each.earlier not in present
    }
    return [*taken.values()]
