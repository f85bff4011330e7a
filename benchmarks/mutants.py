"""Spoils the tending example's program and map in many ways, and sees that none gets through.

A mutant that passes its own trial must also be harmless in the world of the true map, which still
has whatever the mutant's map left out. All figures are simulated.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import NamedTuple
from unittest.mock import patch

from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.model.errors import InputError
from cellctl.proving import Bench
from cellctl.proving.trials.trial import Trial
from cellctl.proving.worlds import build_world

TENDING = EXAMPLES["tending"]
HEAD = """\
from cellctl.checks import *
from cellctl.sequences import *


async def main(cell):
    raw, done, lathe = cell.gripper("raw"), cell.gripper("done"), cell.machine("lathe")
    infeed, chuck, outfeed = map(cell.station, ("infeed", "chuck", "outfeed"))
"""
FETCH = "await fetch(cell, infeed, raw)"
TEND = "await tend(cell, lathe, give=raw, take=done)"
DELIVER = "await deliver(cell, outfeed, done)"
LIBRARY = {"fetch": FETCH, "tend": TEND, "deliver": DELIVER}

# What `tend` does, in raw verbs and with no thought for a stop.
RAW = {
    "fetch": FETCH,
    "come": 'await cell.move("lathe_door")',
    "wait": "await cell.wait_for(lathe)",
    "open": 'await cell.set("open_door", True)',
    "unload": "if cell.part_at(chuck): await unload(cell, chuck, done)",
    "load": "await load(cell, chuck, raw)",
    "leave": 'await cell.move("lathe_door")',
    "shut": 'await cell.set("open_door", False)',
    "start": 'await cell.pulse("cycle_start", 100)',
    "deliver": DELIVER,
}


class Mutant(NamedTuple):
    name: str
    lines: list[str]
    edit: tuple[str, str] = ("", "")  # of the map


def _dropped_and_swapped(title: str, program: dict[str, str]) -> Iterator[Mutant]:
    names, lines = list(program), list(program.values())
    for n, name in enumerate(names):
        yield Mutant(f"{title} without {name}", lines[:n] + lines[n + 1 :])
        if n:
            swapped = [*lines[: n - 1], lines[n], lines[n - 1], *lines[n + 1 :]]
            yield Mutant(f"{title} with {name} before {names[n - 1]}", swapped)


def _changed(name: str, program: dict[str, str], **lines: str) -> Mutant:
    return Mutant(name, list((program | lines).values()))


def _edited(name: str, old: str, new: str = "") -> Mutant:
    return Mutant(f"map {name}", list(LIBRARY.values()), (old, new))


_FINISH = 'cell.mark(cell.part_at(chuck), "finished")'
_AGAIN = (
    'await cell.wait_for(lathe); cell.mark(cell.part_at(chuck), "raw"); await cell.start(lathe)'
)
_DOOR = next(line for line in TENDING.map_text(None).splitlines(True) if "door: {open:" in line)
MUTANTS = [
    *_dropped_and_swapped("library", LIBRARY),
    *_dropped_and_swapped("raw verbs", RAW),
    _changed("grippers swapped", LIBRARY, tend="await tend(cell, lathe, give=done, take=raw)"),
    _changed("the raw part delivered", LIBRARY, tend="await load(cell, outfeed, raw)"),
    _changed("robot_clear set by hand", RAW, wait='await cell.set("robot_clear", True)'),
    _changed("a delay for the wait", RAW, wait="await cell.dwell(100)"),
    _changed("a wait on one switch", RAW, wait='await cell.wait(off("in_cycle"))'),
    _changed("marked finished unstarted", RAW, start=_FINISH),
    _changed("started twice", RAW, start=f"await cell.start(lathe); {_AGAIN}"),
    _changed("chuck opened again", RAW, leave="await cell.release(chuck.nest().clamp)"),
    _changed(
        "door shut while leaving",
        RAW,
        leave='await cell.parallel(cell.move("lathe_door"), cell.shut_door(lathe))',
    ),
    _edited("without its door", _DOOR),
    _edited("without robot_clear", "    robot_clear: robot_clear\n"),
    _edited("without complete", "    complete: complete\n"),
    _edited("without the seat", "    seated: chuck_seat\n"),
    _edited(
        "door switches swapped", "door_open, closed: door_shut", "door_shut, closed: door_open"
    ),
    _edited(
        "complete for running", "running: in_cycle\n    complete: complete", "running: complete"
    ),
    _edited("waiting inside", "outside: lathe_door", "outside: chuck_front"),
    _edited("waiting elsewhere", "outside: lathe_door", "outside: home"),
    _edited("with the wrong nest", "nests: [chuck]", "nests: [outfeed]"),
    _edited(
        "door shut by a stop", 'coil:0", on_stop: keep}\n  robot', 'coil:0", on_stop: off}\n  robot'
    ),
    _edited("cycle too short", "cycle_ms: 30000\n    shortest_ms: 5000", "cycle_ms: 3000"),
]
# The simulator knows no geometry but the map's, so no trial can tell that a pose is the wrong one.
BEYOND_A_TRIAL = "map waiting elsewhere"


@contextmanager
def written(mutant: Mutant) -> Iterator[Path]:
    text = TENDING.map_text(None).replace("cellctl.examples.tending.program", "program.py")
    assert mutant.edit[0] in text, mutant.name
    with TemporaryDirectory() as folder:
        Path(folder, "io_map.yaml").write_text(text.replace(*mutant.edit, 1), encoding="utf-8")
        program = HEAD + indent("\n".join(mutant.lines), "    ")
        Path(folder, "program.py").write_text(program + "\n", encoding="utf-8")
        yield Path(folder, "io_map.yaml")


def true_damage(io_map: Path, cycles: int) -> list[str]:
    """Run a mutant in the true cell, until it has done its cycles or has stopped."""
    world = build_world(load_map(TENDING.io_map), planned_failures=False)
    with patch("cellctl.proving.bench.build_world", return_value=world):
        bench = Bench(io_map)
    with suppress(AssertionError):
        bench.start()
        bench.run_cycles(cycles)
    bench.run_for(10)
    return world.damage


def fate(mutant: Mutant) -> str:
    with written(mutant) as io_map:
        try:
            cellmap = load_map(io_map)
        except InputError:
            return "map refused"
        damage = true_damage(io_map, 24)
        try:
            trial = Trial(cellmap, seed=1)
        except InputError:
            return f"good cycle refused, {'with' if damage else 'without'} damage"
        verdict = trial.run(trial.singles(), None, lambda *_: None, complete=True).verdict
        if verdict != "passed":
            return f"trial {verdict}"
        return "GOT THROUGH" if damage else "harmless"


def main() -> int:
    fates = {}
    for mutant in MUTANTS:
        fates[mutant.name] = fate(mutant)
        print(f"{mutant.name}: {fates[mutant.name]}", flush=True)
    counts = Counter(fates.values()).items()
    print(f"\n{len(MUTANTS)} mutants: " + ", ".join(f"{n} {what}" for what, n in counts))
    return any(each == "GOT THROUGH" for name, each in fates.items() if name != BEYOND_A_TRIAL)


if __name__ == "__main__":
    raise SystemExit(main())
