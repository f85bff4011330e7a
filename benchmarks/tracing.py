"""Times finding one part by its serial number among a million, and exporting them.

A thousand synthetic parts are journaled by the real code, and their rows are then copied with new
numbers, serial numbers and batches. Given the URL of an empty PostgreSQL database, it forwards
them there and times that too.
"""

import argparse
import platform
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from sqlalchemy import Connection

from benchmarks.year import FIRST_DAY, REPORTS
from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.journal import Archive, Journal, Run, tables
from cellctl.journal.plant import Forwarder, PlantArchive, PlantUrl
from cellctl.model.faults import Fault, Reaction
from cellctl.model.parts.part import Change, Part
from cellctl.model.steps.events import Event, Kind
from cellctl.model.steps.frames import Frame, Step
from cellctl.reports.part import serial_report
from cellctl.version import __version__

BATCH = 1000  # parts
PARTS_A_FAULT = 60
LIMIT_S = 1


def _events() -> Iterator[tuple[Kind, dict[str, Any]]]:
    for number in range(1, BATCH + 1):
        raw = Part(number, "infeed", recipe="P100", batch=1, origin="infeed")
        readings = (("bore_mm", 20 + number / 1e5), ("gauge", "G7"), ("ok", True))
        held = replace(raw, owner="gripper")
        named = replace(held, serial=f"SN0-{number:04}", readings=readings)
        for part, change in (
            (raw, Change.UPDATED),
            (held, Change.HANDED_OVER),
            (named, Change.RECORDED),
            (replace(named, owner=None, pocket="left.7"), Change.DELIVERED),
        ):
            yield Kind.CUSTODY, part.to_json() | {"change": change, "reason": change}
        if number % PARTS_A_FAULT == 0:
            fault = Fault(
                id=number, code="no_pick", reaction=Reaction.HOLD, message="No pick", remedy=""
            )
            yield Kind.FAULT_RAISED, fault.to_json()


def journal_a_batch(journal: Journal) -> None:
    cellmap = load_map(EXAMPLES["two-nest"].io_map)
    journal.claim(cellmap.cell, "simulated")
    journal.begin_run(Run(__version__, "io_map.yaml", cellmap.text + REPORTS, None, None, True))
    steps = [Step(Frame(n * 10**6), events=[Event(n, *e)]) for n, e in enumerate(_events(), 1)]
    journal.write([(s, FIRST_DAY + timedelta(microseconds=s.frame.now_us)) for s in steps])


def multiply(connection: Connection, batches: int) -> None:
    """Copy the one batch, in SQL that both databases take. Copy `n` has serial numbers SNn-."""
    numbers = f"SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {batches - 1}"
    copies = f"WITH RECURSIVE copies(n) AS ({numbers})"
    moved = {name: f"{name} + n * {BATCH}" for name in ("part", "id")} | {"batch": "n + 1"}
    moved |= {name: f"replace({name}, 'SN0-', 'SN' || n || '-')" for name in ("serial", "facts")}
    for table in tables.custody, tables.serials, tables.part_histories, tables.faults:
        own = moved | ({"event": f"event + n * {5 * BATCH}"} if table is tables.faults else {})
        values = ", ".join(own.get(column.name, column.name) for column in table.c)
        names = ", ".join(column.name for column in table.c)
        rows = f"SELECT {values} FROM copies CROSS JOIN {table}"
        connection.exec_driver_sql(f"INSERT INTO {table} ({names}) {copies} {rows}")


def _timed(action: Callable[[], object]) -> float:
    began_s = time.perf_counter()
    action()
    return time.perf_counter() - began_s


def _command(db: str, *flags: str) -> tuple[int, int]:
    """Return the lines that it printed, and the most memory that it was seen to use."""
    words = [sys.executable, "-m", "cellctl", "report", *flags, "--db", db]
    lines = most = 0
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        while piece := process.stdout.read(2**18):
            lines += piece.count(b"\n")
            most = max(most, psutil.Process(process.pid).memory_info().rss)
    if process.returncode:
        raise SystemExit(f"cellctl report {' '.join(flags)} failed")
    return lines, most


def measure(archive: Archive, db: str, batches: int, *, whole_export: bool) -> bool:
    """Print the times, and return whether the search was in time."""
    serials = [f"SN{copy}-0500" for copy in (0, batches // 4, batches // 2, batches - 1)]

    def search(serial: str) -> None:
        with archive.tallies(every_cell=True) as cells:
            [part] = serial_report(cells, serial, None)["parts"]
        assert part["serial"] == serial

    def command_s(*flags: str) -> float:
        return median(_timed(lambda: _command(db, *flags)) for _ in range(3))

    search_s = max(_timed(partial(search, each)) for each in serials)
    print(f"{search_s:7.3f} s  the slowest search, in a process that has started")
    print(f"{command_s('--serial', serials[2]):7.3f} s  report --serial, with its start-up")
    print(f"{command_s('--parts', '--batch', str(batches // 2)):7.3f} s  report --parts --batch")
    if whole_export:
        began_s = time.perf_counter()
        lines, most = _command(db, "--parts")
        took_s = time.perf_counter() - began_s
        print(f"{took_s:7.3f} s  report --parts: {lines - 1:,} rows, in {most / 1e6:.0f} MB")
    return search_s < LIMIT_S


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", help="an empty PostgreSQL database")
    parser.add_argument("--batches", type=int, default=1000, help=f"of {BATCH} parts; at least 2")
    parser.add_argument("--export", action="store_true", help="also time the export of every part")
    args = parser.parse_args()
    print(f"Synthetic: {args.batches * BATCH:,} parts. Python {platform.python_version()}")
    with TemporaryDirectory() as folder:
        path = Path(folder, "parts.db")
        with Journal.open(path, create=True) as journal:
            journal_a_batch(journal)
            if args.url:
                with closing(Forwarder(path, PlantUrl(args.url))) as forwarder:
                    forwarder.drain()
            with journal.writing() as connection:
                multiply(connection, args.batches)
        with Journal.open(path) as journal:
            print(f"SQLite {sqlite3.sqlite_version}, {path.stat().st_size / 1e6:.0f} MB")
            in_time = measure(journal, str(path), args.batches, whole_export=args.export)
    if args.url:
        with PlantArchive(PlantUrl(args.url)) as plant:
            with plant.writing() as connection:
                connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
                multiply(connection, args.batches)
                connection.exec_driver_sql("ANALYZE")  # as the server soon would by itself
                print("PostgreSQL", connection.exec_driver_sql("SHOW server_version").scalar())
            in_time &= measure(plant, args.url, args.batches, whole_export=args.export)
    return int(not in_time)


if __name__ == "__main__":
    sys.exit(main())
