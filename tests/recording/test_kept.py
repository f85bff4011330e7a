"""Recordings, shared files and played journals carry kept values and duplicate serial numbers."""

from dataclasses import replace

import pytest

from cellctl.config import load_map
from cellctl.journal import Journal, Run
from cellctl.model.parts.part import Change, Duplicate, Part
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Consulted
from cellctl.proving.replay.playing.journal import write_starting_journal
from cellctl.proving.replay.sharing import shareable
from cellctl.recording import files
from cellctl.recording.recorder import Recorder
from tests.journal.story import NOON, Story, service, write
from tests.support import DEMO

KEPT = {"recipe": "P100", "batch": [2, 7, False]}
PART = Part(8, "gripper", readings=(("bore_mm", 20.0), ("ok", True), ("tries", 1)))
DUPLICATE = Duplicate(8, "A/1", 3)


@pytest.fixture
def shared(tmp_path):
    """The second of two cycles, whose start is stored as its differences from the first."""
    story = Story()
    with service(tmp_path / "cell.db", Run("0", "m", load_map(DEMO).text, None, None)) as journal:
        for cycle, kept in (1, KEPT | {"batch": [2, 6, False]}), (2, KEPT):
            first, told = story.start(cycle), story.step()
            first.start.kept, first.start.parts, first.start.last_part = kept, [PART], 8
            told.frame.duplicates = [DUPLICATE]
            write(journal, first, told, story.end())
        (tmp_path / "2.cycle").write_bytes(files.dump(shareable(journal.recording(2))))
    return files.load(tmp_path / "2.cycle")


def test_a_shared_file_has_them(shared):
    assert (shared.start.kept, repr(shared.start.parts)) == (KEPT, repr([PART]))
    assert [step.frame.duplicates for step in shared.steps] == [[], [DUPLICATE], []]


def test_a_played_journal_keeps_the_same_and_finds_the_same_duplicate(shared, tmp_path):
    cellmap = load_map(DEMO)
    write_starting_journal(tmp_path / "play.db", shared, cellmap)
    with Journal.open(tmp_path / "play.db") as journal:
        restored = journal.claim(cellmap.cell, "played")
        assert (restored.kept, restored.parts, restored.delivered) == (KEPT, (PART,), 0)
        journal.begin_run(shared.run)
        named = replace(PART, serial="A/1").to_json() | {"change": Change.RECORDED, "reason": ""}
        step = Story(restored.last_event).event(Kind.CUSTODY, **named)
        assert journal.write([(step, NOON)]) == [DUPLICATE]


def test_a_frame_that_tells_a_duplicate_is_recorded_though_nothing_came_of_it():
    story, recorder = Story(), Recorder(load_map(DEMO))
    recorder.take(story.start(1))
    quiet, told = [story.step(consulted=Consulted([], [])) for _ in range(2)], story.step()
    told.consulted, told.frame.duplicates = Consulted([], []), [DUPLICATE]
    assert [len(recorder.take(step)) for step in [*quiet, told]] == [1, 0, 1]
