import errno
import math
import threading

import pytest

from cellctl.service.monitoring.backlog import Backlog

LOST = "lines were lost from the log, which was not taking them: {}"


class Reader:
    """Takes three bytes at a time, once it is let go."""

    def __init__(self):
        self.taken = b""
        self.asked = threading.Event()
        self.reading = threading.Event()
        self.refusals = []

    def write(self, data):
        self.asked.set()
        self.reading.wait()
        if not self.refusals:
            self.taken += data[:3]
            return len(data[:3])
        if refusal := self.refusals.pop():
            raise refusal
        return None


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def backlog(reader, monkeypatch):
    """It has room for 10 bytes, and is stuck in writing its first line."""
    monkeypatch.setattr("cellctl.service.monitoring.backlog.LIMIT_BYTES", 10)
    backlog = Backlog("the log", reader.write)
    backlog.add(b"first\n")
    reader.asked.wait()
    return backlog


def read_all(reader, backlog):
    reader.reading.set()
    assert backlog.wait(math.inf)
    return reader.taken


def test_what_fits_is_written_in_order_and_nothing_is_reported(reader, backlog, caplog):
    backlog.add(b"1234\n")
    backlog.add(b"5678\n")
    assert (read_all(reader, backlog), caplog.messages) == (b"first\n1234\n5678\n", [])


def test_what_does_not_fit_is_counted_and_writing_then_carries_on(reader, backlog, caplog):
    for data in (b"kept\n", b"too long\n", b"a\nb\n"):
        backlog.add(data)
    read_all(reader, backlog)
    backlog.add(b"later\n")
    assert read_all(reader, backlog) == b"first\nkept\nlater\n"
    assert caplog.messages == [LOST.format(3)]


@pytest.mark.parametrize("ending", [b"\n", b""])
def test_a_line_that_only_began_to_fit_is_lost_whole(reader, backlog, caplog, ending):
    for data in (b"kept\n", b"ha", b"lf a line", ending):
        backlog.add(data)
    assert (read_all(reader, backlog), caplog.messages) == (b"first\nkept\n", [LOST.format(1)])


def test_a_full_disk_loses_lines_which_are_counted_once_it_has_room(reader, backlog, caplog):
    reader.refusals = [OSError(errno.ENOSPC, "full")]
    assert (read_all(reader, backlog), caplog.messages) == (b"", [])
    assert backlog.error.errno == errno.ENOSPC
    backlog.add(b"later\n")
    assert (read_all(reader, backlog), caplog.messages) == (b"later\n", [LOST.format(1)])
    assert backlog.error is None


def test_a_non_blocking_pipe_that_is_full_loses_nothing(reader, backlog):
    reader.refusals = [None, None]
    assert read_all(reader, backlog) == b"first\n"


def test_giving_up_counts_what_was_waiting_as_well(backlog, caplog):
    backlog.add(b"kept\n")
    backlog.add(b"too long\n")
    assert not backlog.wait(0)
    backlog.abandon()
    assert caplog.messages == [LOST.format(3)]
