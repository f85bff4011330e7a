"""What the engine keeps, and serial numbers, across restarts and pruning."""

from contextlib import contextmanager

import pytest

from cellctl.journal.retention import Retention, prune
from cellctl.journal.writer import Writer
from cellctl.model.errors import InputError
from cellctl.model.parts.part import Change, Duplicate, Part
from cellctl.model.steps.events import Kind
from tests.journal.story import NOON, eventually, restart, write

AWKWARD = "50% 'o\"k' \0 \ud800 🙂"


def part(story, number, serial, change=Change.RECORDED, owner="gripper"):
    said = {"change": change, "reason": "in any words"}
    return story.event(Kind.CUSTODY, **Part(number, owner, serial=serial).to_json(), **said)


def keep(story, key, value):
    return story.event(Kind.KEPT, key=key, value=value, reason="")


def found(journal, *steps):
    return journal.write([(step, NOON) for step in steps])


def test_kept_values_and_serial_numbers_outlive_pruning(journal, story):
    write(journal, story.start(1), keep(story, "recipe", "P1"), keep(story, "batch", [1, 0, False]))
    write(journal, story.event(Kind.MEMORY, key="recipe", value=7), keep(story, "recipe", AWKWARD))
    write(journal, part(story, 1, "A"), part(story, 1, "A", Change.DELIVERED, None), story.end())
    write(journal, story.start(2), story.end(), story.start(3), story.end())
    prune(journal.path, Retention(keep_days=0, max_bytes=10**9))
    assert journal.events(1) == []
    assert found(journal, part(story, 2, "A")) == [Duplicate(2, "A", 1)]
    restored = restart(journal)
    assert restored.kept == {"recipe": AWKWARD, "batch": [1, 0, False]}
    assert (restored.memory, restored.delivered) == ({"recipe": 7}, 1)
    assert restored.duplicates == (Duplicate(2, "A", 1),)


def test_the_duplicate_is_the_part_that_got_the_number_later_and_is_told_once(journal, story):
    named = [part(story, 7, AWKWARD), part(story, 5, AWKWARD), part(story, 6, "B")]
    assert found(journal, *named, part(story, 8, "b"), part(story, 9, "")) == [(5, AWKWARD, 7)]
    assert found(journal, part(story, 7, AWKWARD), part(story, 5, AWKWARD)) == []  # more data
    assert found(journal, part(story, 9, AWKWARD)) == [(9, AWKWARD, 7)]
    write(journal, part(story, 9, AWKWARD, Change.REMOVED, None))
    assert restart(journal).duplicates == ((5, AWKWARD, 7),)


def test_a_commit_that_went_through_but_failed_still_tells_its_duplicate(journal, story):
    steps, writing = [part(story, 1, "A"), part(story, 2, "A")], journal.writing

    @contextmanager
    def failing_afterwards():
        with writing() as connection:
            yield connection
        raise InputError("the answer was lost")

    journal.writing = failing_afterwards
    with pytest.raises(InputError):
        found(journal, *steps)
    journal.writing = writing
    assert found(journal, *steps) == [(2, "A", 1)]


def test_the_writer_tells_each_duplicate_no_later_than_its_event(journal, story):
    writer, told = Writer(journal, lambda: None), []

    def has_logged(event):
        logged, _, duplicates = writer.news()
        told.extend(each.part for each in duplicates)
        assert len(told) >= logged - 1
        return logged >= event

    try:
        for number in range(1, 21):
            writer.submit(part(story, number, "A"))
            eventually(lambda: has_logged(story.last_event))
    finally:
        writer.close(30)
    assert told == list(range(2, 21))
