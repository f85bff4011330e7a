"""Cycles with trays, recipes, a table and cups: carried on in the simulator, and played as I/O."""

from contextlib import closing
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import pytest

from cellctl.config import load_program
from cellctl.examples.catalogue import EXAMPLES
from cellctl.journal import Journal
from cellctl.proving import Bench
from cellctl.proving.replay import Logic, Replay
from cellctl.proving.replay.carrying_on import CarryingOn
from cellctl.proving.replay.playing.journal import write_starting_journal
from cellctl.proving.replay.playing.players import PacedPlayer
from cellctl.proving.replay.playing.script import script_of
from tests.support import Rig, cell_map

RECIPES = {"mills": "P300", "dial": None}


@cache
def recorded(example):
    cellmap = cell_map(path=EXAMPLES[example].io_map)
    rig = Rig(None, cellmap, recipe=RECIPES[example]).started()
    rig.run_cycles(4)
    return cellmap, [replace(each, steps=list(each.steps)) for each in rig.recordings()]


@pytest.mark.parametrize(
    ("example", "signal"),
    [
        ("mills", "op10_vice"),
        ("mills", "raw_grip"),
        ("mills", "marker_go"),
        ("dial", "suction"),
        ("dial", "turn"),
    ],
)
def test_the_simulator_takes_over_just_after_an_output_is_written(example, signal):
    cellmap, recordings = recorded(example)
    steps, logic = recordings[3].steps, Logic(cellmap, load_program(cellmap).function, [])
    written = [n for n, step in enumerate(steps) if signal in dict(step.writes)]
    assert written
    for keep in (n + later for n in written[:3] for later in (2, 3)):
        with closing(Replay(replace(recordings[3], steps=steps[:keep]), logic)) as replay:
            replay.run()
            bench = CarryingOn(replay)
            list(bench.timeline())
        assert (bench.outcome, bench.faults, bench.world.damage) == ("completed", [], []), keep


class Supervisor(Bench):
    """A fresh engine on a played journal, whose devices are the player."""

    def __init__(self, cellmap, recording, path):
        super().__init__(cellmap)
        self.script = script_of(recording, cellmap, paced=True)
        self.player = player = PacedPlayer(cellmap, self.script, 1, lambda: self._now_us)
        changed, shown = set(), {}

        def advance(_now_us):
            now = {name: player.raw(name) for name in cellmap.signals}
            changed.update(name for name in now if now[name] != shown.get(name))
            shown.update(now)

        self.world = SimpleNamespace(
            raw=player.raw,
            receive=player.receive,
            advance=advance,
            changed=changed,
            failures=SimpleNamespace(unreachable=set()),
        )
        write_starting_journal(path, recording, cellmap)
        with Journal.open(path) as journal:
            self._boot(journal.claim(cellmap.cell, "played"))
        self.run_for(1)

    def _next_scan(self, limit_us):
        return self._now_us + self._scan_us

    def _overview(self):
        return self._scanner.status(self._now_us)


@pytest.mark.parametrize("example", RECIPES)
def test_a_supervisor_goes_through_a_played_cycle(tmp_path, example):
    """That of the mills begins with a drawer locked, which a stopped supervisor frees."""
    cellmap, recordings = recorded(example)
    supervisor = Supervisor(cellmap, recordings[3], tmp_path / "play.db")
    for name in (name for name, nest in cellmap.nests.items() if nest.swap):
        supervisor.command("tray_unchanged", place=name)
    assert (supervisor.command("reset"), supervisor.command("start")) == (None, None)
    supervisor.run_cycles(1, limit_s=40)
    assert (supervisor.script.notes, supervisor.player.take_news()) == (
        [],
        ["Playing.", "The recording has ended. The inputs stay as they are."],
    )


def test_a_lid_that_its_prox_still_sees_is_not_at_odds_with_the_ledger():
    cellmap, recordings = recorded("dial")
    start, lids = recordings[3].start, [f"top_{n}" for n in range(1, 5)]
    parts = [replace(p, operations=("assembly",)) if "fit" in p.owner else p for p in start.parts]
    signals = {**start.signals, **dict.fromkeys(lids, start.signals["fit_1"])}
    covered = replace(recordings[3], start=replace(start, parts=parts, signals=signals))
    script = script_of(covered, cellmap, paced=True)
    assert (script.image["top_1"], script.until_start) == (True, {})
