"""A bench on tests/cell.yaml, with the means to look inside a run."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from cellctl import __version__, checks
from cellctl.config import parse_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.journal import Journal, Run
from cellctl.proving import Bench
from cellctl.proving.replay import Logic, first_difference
from cellctl.recording.recorder import Recorder
from cellctl.sequences import load, unload

MAP = Path(__file__).with_name("cell.yaml")
TENDING = EXAMPLES["tending"].io_map
DEMO = Path(__file__).parent.parent / "cellctl" / "io_map.yaml"


@cache
def cell_map(*edits, path=MAP):
    """Load the test map with (old, new) replacements made in its text."""
    text = path.read_text(encoding="utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return parse_map(text, path)


@cache
def _empty_journal():
    with TemporaryDirectory() as folder:
        Journal.open(Path(folder, "j.db"), create=True).close()
        return Path(folder, "j.db").read_bytes()


def open_journal(path):
    """Like `Journal.open(path, create=True)`, but a new one is copied instead of migrated."""
    if not Path(path).exists():
        Path(path).write_bytes(_empty_journal())
    return Journal.open(path, create=True)


def seeds(count, quick):
    """Return seeds to parametrize a test with. Only the first `quick` run without --slow."""
    slow = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, count)]
    return [*range(quick), *slow]


def once(program):
    """Wrap a program so that it runs one time, and the cell then idles."""

    async def main(cell):
        if cell.memory.get("ran"):
            await cell.wait(checks.on("a") & checks.off("a"))
        await program(cell)
        cell.memory["ran"] = True

    return main


async def idle(cell):
    await cell.dwell(3_600_000)


def transfer(source, target):
    """Return a program that moves one part, as in transfer("infeed", "fixture.left")."""

    async def main(cell):
        gripper = cell.gripper("gripper")
        await unload(cell, nest(cell, source), gripper)
        await load(cell, nest(cell, target), gripper)

    return once(main)


def nest(cell, name):
    station, _, which = name.partition(".")
    return cell.station(station).nest(which or None)


class Rig(Bench):
    def __init__(self, program=idle, cellmap=None, **options):
        super().__init__(cellmap or cell_map(), program, **options)
        self.run_for(0.2)

    def started(self, *parts):
        """Put parts into these nests, own up to them, and start."""
        for place in parts:
            self.world.put_part(place)
            if self._map.nests[place].clamp:
                self.world.set("clamp", True)
                self.world.set("unclamp", False)
            self.run_for(0.3)
            assert self.command("part_here", place=place, condition="raw") is None
        self.start()
        return self

    @property
    def state(self):
        return self.status.state

    @property
    def codes(self):
        return [fault.code for fault in self.faults]

    def writes(self, signal):
        return [w.raw for step in self._steps for w in step.writes if w.signal == signal]

    def events(self, kind):
        return [e.data for step in self._steps for e in step.events if e.kind == kind]

    def part(self, place):
        return self._scanner.engine._judge().ledger.at(place)

    def run_to_step(self, step):
        self.run_until(lambda: self._scanner.engine._cycles.step_name() == step, limit_s=60)

    def run_to_motion(self, step=None, seconds=0.03):
        """Run until the robot has been on its way for a moment."""
        if step:
            self.run_to_step(step)
        self.run_until(lambda: self.world.robot_moving, limit_s=60)
        self.run_for(seconds)

    def recover(self):
        """Repair, acknowledge and resume."""
        self.world.repair()
        self.run_for(0.3)
        self.acknowledge()
        assert self.command("unhold") is None

    def recorded_steps(self):
        recorder = Recorder(self._map)
        return [kept for step in self._steps for kept in recorder.take(step)]

    def write_journal(self, path):
        with open_journal(path) as journal:
            journal.claim(self._map.cell, "simulated")
            journal.begin_run(Run(__version__, str(self._map.path), self._map.text, None, None))
            journal.write([(step, datetime.now(UTC)) for step in self.recorded_steps()])

    def recordings(self):
        with TemporaryDirectory() as folder:
            self.write_journal(Path(folder, "j.db"))
            with Journal.open(Path(folder, "j.db")) as journal:
                return [journal.recording(cycle.id) for cycle in journal.cycles()]

    def replay(self, program=None, cellmap=None):
        """Return the first difference of each recorded cycle."""
        logic = Logic(cellmap or self._map, program or self._program, [])
        return [first_difference(recording, logic) for recording in self.recordings()]
