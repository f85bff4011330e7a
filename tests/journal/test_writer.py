import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import pytest
from structlog.testing import capture_logs

from cellctl.journal import writer as module
from cellctl.journal.writer import Writer
from cellctl.model.steps.events import Kind
from tests.journal.story import (
    as_recorded,
    connect,
    eventually,
    fault,
    service,
    sql,
    steps_of,
    write,
)

NEVER_S = 3600


@pytest.fixture
def start(journal, monkeypatch):
    """Start a writer whose timers never fire, unless a test sets them."""
    with ExitStack() as stack:

        def start(on_progress=lambda: None, **constants):
            usual = {"GATHER_S": NEVER_S, "STALL_S": NEVER_S, "RETRY_S": 0.005}
            for name, value in (usual | constants).items():
                monkeypatch.setattr(module, name, value)
            writer = Writer(journal, on_progress)
            stack.callback(writer.close, 30)
            return writer

        yield start


@contextmanager
def locked(journal):
    with connect(journal.path) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def hung(journal):
    freed = threading.Event()
    real_write = journal.write

    def slow_write(*args, **options):
        freed.wait()
        return real_write(*args, **options)

    journal.write = slow_write
    try:
        yield
    finally:
        freed.set()


def test_logged_starts_where_the_last_run_ended(journal, story):
    write(journal, story.start(1), story.end())
    journal.close()
    with service(journal.path) as later:
        writer = Writer(later, lambda: None)
        assert (writer.logged, writer.problem) == (2, "")
        assert writer.close(30)


def test_ordinary_steps_are_gathered_into_one_commit(start, journal, story):
    progress = []
    writer = start(lambda: progress.append(writer.logged))
    before = datetime.now(UTC)
    for step in (story.start(1), story.step(), story.end()):
        writer.submit(step)
    submitted = datetime.now(UTC)
    assert writer.close(30)
    assert progress == [2]
    assert before <= journal.cycles()[0].started_at <= submitted


def test_gathering_ends_by_itself(start, story):
    writer = start(GATHER_S=0.01)
    writer.submit(story.start(1))
    eventually(lambda: writer.logged == 1)


def test_a_fault_and_its_acknowledgement_are_committed_at_once(start, journal, story):
    writer = start()
    writer.submit(story.raise_fault(1))
    eventually(lambda: writer.logged == 1)
    writer.submit(story.event(Kind.FAULT_ACKNOWLEDGED, fault=1, user="ann", comment=""))
    eventually(lambda: writer.logged == 2)
    assert journal.faults()[0].acknowledged_by == "ann"


def test_an_awaited_event_is_committed_at_once_even_from_an_earlier_step(start, story):
    writer = start()
    writer.submit(story.event(Kind.INTENT, jaws="jaws", action="grip"))
    writer.submit(story.step(awaited_event=1))
    eventually(lambda: writer.logged == 1)


def test_a_lock_is_a_problem_until_it_goes_and_loses_nothing(start, journal, story):
    progress = []
    writer = start(lambda: progress.append((writer.logged, writer.problem)))
    with locked(journal):
        writer.submit(story.raise_fault(1))
        eventually(lambda: progress)
    eventually(lambda: len(progress) == 2)
    assert progress == [(0, f"{journal.path} is locked by another program"), (1, "")]
    assert len(journal.faults()) == 1


def test_a_hung_disk_is_a_problem_and_blocks_no_caller(start, journal, story):
    writer = start(STALL_S=0.01)
    with hung(journal):
        writer.submit(story.raise_fault(1))
        eventually(lambda: "not keeping up" in writer.problem)
        writer.submit(story.raise_fault(2))
        assert writer.logged == 0
    eventually(lambda: (writer.logged, writer.problem) == (2, ""))


def test_a_long_backlog_drops_frames_but_no_event(start, journal, story):
    writer = start(MAX_BACKLOG=4, MAX_BATCH=2)
    whole = [story.start(1), story.step(), story.end()]
    holed = [story.start(2), story.step(), story.raise_fault(1), story.step(), story.end()]
    with hung(journal):
        for step in whole + holed:
            writer.submit(step)
    assert writer.close(30)
    assert [event.id for event in journal.events()] == [1, 2, 3, 4, 5]
    assert [journal.recording(cycle).has_gap for cycle in (1, 2)] == [False, True]
    assert steps_of(journal, 1) == as_recorded(whole)
    assert steps_of(journal, 2) == as_recorded(step for step in holed if step.events)


def test_an_unexpected_exception_is_reported_and_retried(start, journal, story):
    writer = start()
    with capture_logs() as logs, pytest.MonkeyPatch.context() as patch:
        patch.setattr(journal, "write", lambda *_, **__: 1 / 0)
        writer.submit(story.raise_fault(1))
        eventually(lambda: "ZeroDivisionError" in writer.problem)
    eventually(lambda: (writer.logged, writer.problem) == (1, ""))
    assert [entry["exc_info"] for entry in logs] == [True]


def test_the_writer_outlives_a_broken_callback_and_a_broken_log(start, story, monkeypatch):
    class FullLog:
        def error(self, *_, **__):
            raise OSError("No space left on device")

    monkeypatch.setattr(module, "_log", FullLog())
    writer = start(lambda: 1 / 0)
    for number in (1, 2):
        writer.submit(story.raise_fault(number))
        eventually(lambda: writer.logged == story.last_event)


def test_faults_that_could_not_be_written_go_to_the_log(start, journal, story):
    writer = start()
    with locked(journal), capture_logs() as logs:
        writer.submit(story.raise_fault(1))
        assert not writer.close(0.01)
        writer.submit(story.raise_fault(2))
    lost = [entry["data"] for entry in logs if entry["event"] == "fault not journaled"]
    assert lost == [fault(1).to_json(), fault(2).to_json()]


def test_a_commit_can_be_hurried_but_not_ahead_of_its_steps(start, story):
    writer = start()
    writer.hurry()
    writer.submit(story.start(1))
    assert (writer.logged, writer._hurried) == (0, False)
    writer.hurry()
    eventually(lambda: writer.logged == 1)


def alive_us(journal):
    return sql(journal.path, "SELECT alive_us FROM cells")[0][0] or 0


def test_a_quiet_service_leaves_signs_of_life_by_the_clock_of_its_events(start, journal, story):
    writer, began_s = start(ALIVE_S=0.01, LOOK_S=0.01), time.monotonic()
    story.now_us = 5_000_000 - 10_000
    writer.submit(story.raise_fault(1))
    eventually(lambda: alive_us(journal) > 5_100_000)
    assert alive_us(journal) <= 5_000_000 + (time.monotonic() - began_s) * 1e6


def test_a_sign_of_life_is_no_later_than_a_step_that_is_not_written(start, journal, story):
    with hung(journal):
        writer, began_s = start(ALIVE_S=0, MAX_BATCH=1), time.monotonic()
        writer.submit(story.raise_fault(1))  # at 10 ms
        writer.submit(story.start(1))  # which is gathered for an hour
        between_us = (time.monotonic() - began_s) * 1e6
        time.sleep(0.1)
    eventually(lambda: alive_us(journal))
    assert 10_000 <= alive_us(journal) <= 10_001 + between_us


def test_a_sign_of_life_that_cannot_be_written_holds_nothing_up(start, journal, story):
    def refuse(_):
        raise OSError("the disk is full")

    journal.mark_alive = refuse
    with capture_logs() as logs:
        writer = start(ALIVE_S=0)
        writer.submit(story.raise_fault(1))
        eventually(lambda: logs)
        writer.submit(story.raise_fault(2))
        eventually(lambda: writer.logged == 2)
    assert (logs[0]["problem"], writer.problem) == ("the disk is full", "")
