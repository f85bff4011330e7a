"""A cycle's recording in a journal. Its steps are chunks of JSON, each compressed with zlib."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import partial

from sqlalchemy import Connection, bindparam, select

from cellctl.journal.baselines import read_start
from cellctl.journal.columns import dump_json
from cellctl.journal.queries import CYCLES, clamp, highest, select_fields
from cellctl.journal.tables import by_key, chunks, cycles, runs
from cellctl.model.errors import InputError
from cellctl.model.steps.frames import Step
from cellctl.recording import CycleRecord, DamagedError, RecordedStep, Recording, Run
from cellctl.recording.encoding import decode_step, encode_step
from cellctl.recording.records import MISSHAPEN, Steps
from cellctl.recording.upgrades import FORMAT

# Built once: `replay --all` reads every cycle, and building takes longer than running.
_RECORDED = CYCLES.add_columns(cycles.c.run, cycles.c.start, cycles.c.steps, cycles.c.has_gap)
_RECORDED = _RECORDED.where(by_key(cycles))
_RUN = select_fields(runs, Run).where(by_key(runs))
_CHUNKS = select(chunks.c.first_step, chunks.c.data).order_by(chunks.c.first_step)
_CHUNKS = _CHUNKS.where(chunks.c.cell == bindparam("of_cell"), chunks.c.cycle == bindparam("of_id"))


class PrunedError(InputError):
    """The cycle ran, but retention has deleted its recording."""


def read_recording(connection: Connection, cell: str, cycle: int) -> Recording:
    """The steps stay compressed until somebody goes through them."""
    key = {"of_cell": cell, "of_id": clamp(cycle)}
    row = connection.execute(_RECORDED, key).one_or_none()
    if row is None:
        last = highest(connection, cell, cycles.c.id)
        hint = f"the latest is {last}" if last else "none has run yet"
        raise InputError(f"the journal has no cycle {cycle}; {hint}")
    if row.pruned:
        raise PrunedError(f"Cycle {cycle} was pruned: it had no fault, and its recording is gone.")
    if (run := connection.execute(_RUN, {"of_cell": cell, "of_id": row.run}).first()) is None:
        raise DamagedError(cycle, "its map is missing")
    return Recording(
        cycle=CycleRecord(**{each.name: getattr(row, each.name) for each in fields(CycleRecord)}),
        run=Run(*run),
        steps=Steps(partial(_unpack, cycle, connection.execute(_CHUNKS, key).all(), row.steps)),
        has_gap=row.has_gap,
        **read_start(connection, cell, cycle, row.start)._asdict(),
    )


def pack(steps: Iterable[Step]) -> bytes:
    encoded = [encode_step(RecordedStep.of(step)) for step in steps]
    return zlib.compress(dump_json({"format": FORMAT, "steps": encoded}).encode())


def _unpack(cycle: int, rows: Iterable[tuple[int, bytes]], count: int) -> Iterator[RecordedStep]:
    """Yield the `count` steps of chunks that are each given with the number of their first."""
    done = 0
    for first_step, data in rows:
        if first_step != done:
            break
        try:
            steps = _decode(data)
        except (zlib.error, *MISSHAPEN):
            raise DamagedError(cycle, f"the chunk at step {first_step} is unreadable") from None
        yield from steps
        done += len(steps)
    if done != count:
        raise DamagedError(cycle, f"the chunk at step {done} is missing")


def _decode(data: bytes) -> list[RecordedStep]:
    chunk = json.loads(zlib.decompress(data))
    if isinstance(chunk, list):  # format 1 did not say what it was
        chunk = {"format": 1, "steps": chunk}
    return [decode_step(step, chunk["format"]) for step in chunk["steps"]]
