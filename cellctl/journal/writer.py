"""The thread that keeps the disk out of the scan."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import structlog

from cellctl.journal.journal import Journal
from cellctl.model.errors import InputError
from cellctl.model.parts.part import Duplicate
from cellctl.model.steps.events import Kind
from cellctl.model.steps.frames import Step

GATHER_S = 0.25
RETRY_S = 0.25
STALL_S = 2.0
LOOK_S = 1.0  # between looks at the files while there is nothing to write
ALIVE_S = 60.0  # between records that the service is alive, by which reports date a kill
MAX_BACKLOG = 30_000  # steps: five minutes, if every 10 ms scan makes one
MAX_BATCH = 500  # steps in one commit, so that draining a backlog shows progress

_FAULT_KINDS = {
    Kind.FAULT_RAISED,
    Kind.FAULT_CLEARED,
    Kind.FAULT_RETURNED,
    Kind.FAULT_ACKNOWLEDGED,
    Kind.FAULT_CLOSED,
}
# A change of custody, or of a tray, that a kill loses becomes a question for the operator.
# A force that it loses would be missing from the audit trail.
_URGENT_KINDS = {*_FAULT_KINDS, Kind.CUSTODY, Kind.KEPT, Kind.FORCED}

_log = structlog.get_logger(__name__)


class _Waiting(NamedTuple):
    step: Step
    at: datetime
    since_s: float  # monotonic
    gap_in: int | None  # if set, the step is not recorded, and stands for a gap in this cycle


class Writer:
    """Writes steps in order, and retries until that works. It starts at once."""

    def __init__(self, journal: Journal, on_progress: Callable[[], None]) -> None:
        """`on_progress` is called on the writer's thread after it changes `logged` or `problem`."""
        self._journal = journal
        self._on_progress = on_progress
        self.logged = journal.last_event  # the id of the last event on disk
        self._duplicates: deque[Duplicate] = deque()  # each is added before `logged` covers it
        self._failure = ""
        self._stalled = f"{journal.path} is not keeping up: a write has waited over {STALL_S:g} s"
        self._written: _Waiting | None = None  # the latest
        self._marked_s = time.monotonic()
        self._changed = threading.Condition()  # guards what follows; never held during I/O
        self._backlog: deque[_Waiting] = deque()  # a step stays here until it is on disk
        self._urgent_event = 0
        self._hurried = False
        self._latest_gap: int | None = None
        self._closing = False
        self._abandoned = threading.Event()
        # A daemon, so that a hung disk cannot keep the process from ending.
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str:
        """Why the journal cannot be written, or "". Poll it: a hung thread calls nobody."""
        # Without the lock, since every scan asks.
        return self._failure or (self._stalled if self._waited_s() > STALL_S else "")

    def news(self) -> tuple[int, str, list[Duplicate]]:
        """Return `logged`, `problem`, and every duplicate so far that has not been returned yet."""
        logged = self.logged  # first, or a commit meanwhile could be told without its duplicates
        found = [self._duplicates.popleft() for _ in range(len(self._duplicates))]
        return logged, self.problem, found

    def submit(self, step: Step) -> None:
        """Queue a step, stamped with the wall time. This never waits for the disk."""
        if self._closing:
            _log_faults([step])
            return
        faults = (event.id for event in step.events if event.kind in _URGENT_KINDS)
        with self._changed:
            was_idle = not self._backlog
            self._enqueue(step)
            self._urgent_event = max(self._urgent_event, step.awaited_event or 0, *faults)
            if self._backlog and (was_idle or self._urgent_event > self.logged):
                self._changed.notify()

    def hurry(self) -> None:
        """Begin now the commit that would otherwise gather steps for up to `GATHER_S`."""
        with self._changed:
            self._hurried = bool(self._backlog)
            self._changed.notify()

    def close(self, timeout_s: float) -> bool:
        """Drain the backlog for at most this long, and return whether all of it was written."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(timeout_s)
        self._abandoned.set()
        with self._changed:
            unwritten = [waiting.step for waiting in self._backlog]
        _log_faults(unwritten)
        return not unwritten

    def _enqueue(self, step: Step) -> None:
        gap_in = None
        if not step.events:
            if step.cycle is None:
                return
            if len(self._backlog) >= MAX_BACKLOG:
                if step.cycle == self._latest_gap:
                    return
                # The mark takes its turn, so it is on disk before any step that follows the gap.
                gap_in = self._latest_gap = step.cycle
        self._backlog.append(_Waiting(step, datetime.now(UTC), time.monotonic(), gap_in))

    def _waited_s(self) -> float:
        try:
            return time.monotonic() - self._backlog[0].since_s if self._backlog else 0.0
        except IndexError:  # the thread has just emptied it
            return 0.0

    def _run(self) -> None:
        while not self._abandoned.is_set() and (batch := self._next_batch()) is not None:
            failure = self._write(batch)
            with self._changed:
                before = self.logged, self.problem
                self._failure = failure
                if not failure:
                    self.logged = self._journal.last_event
                    for _ in batch:
                        self._written = self._backlog.popleft()
                    self._hurried &= bool(self._backlog)
                progressed = (self.logged, self.problem) != before
            if progressed:
                self._announce()
            if failure:
                self._abandoned.wait(RETRY_S)
            elif time.monotonic() - self._marked_s >= ALIVE_S:
                self._mark_alive()

    def _mark_alive(self) -> None:
        """Claim no time beyond a step that still waits, since a kill would lose what it changed."""
        with self._changed:
            self._marked_s = time.monotonic()
            until_s = self._backlog[0].since_s if self._backlog else self._marked_s
        if written := self._written:  # its frame ties this clock to that of the events
            alive_us = written.step.frame.now_us + round((until_s - written.since_s) * 1e6)
            try:
                self._journal.mark_alive(alive_us)
            except Exception as error:  # no step is lost, so this is no reason to hold the cell
                _log_error("the service's sign of life was not journaled", problem=str(error))

    def _next_batch(self) -> list[_Waiting] | None:
        """Wait until a commit or a look is due. Return None once closed with nothing left."""
        with self._changed:
            self._changed.wait_for(lambda: self._backlog or self._closing, timeout=LOOK_S)
            if not self._backlog:
                return None if self._closing else []
            self._changed.wait_for(
                lambda: self._closing or self._hurried or self._urgent_event > self.logged,
                timeout=GATHER_S - self._waited_s(),
            )
            self._hurried = False
            return list(islice(self._backlog, MAX_BATCH))

    def _write(self, batch: list[_Waiting]) -> str:
        """Return why the batch could not be written, or "". An empty one checks the files."""
        entries = [(each.step, each.at) for each in batch if each.gap_in is None]
        gaps = [each.gap_in for each in batch if each.gap_in is not None]
        try:
            if batch:
                self._duplicates += self._journal.write(entries, gaps=gaps)
            else:
                with self._journal.reading():  # which refuses files that were overwritten
                    pass
        except Exception as error:
            foreseen = isinstance(error, InputError)
            failure = str(error) if foreseen else f"writing the journal failed: {error!r}"
            if failure != self._failure:
                _log_error("journal cannot be written", problem=failure, exc_info=not foreseen)
            return failure
        return ""

    def _announce(self) -> None:
        try:
            self._on_progress()
        except Exception:
            _log_error("journal progress was not delivered", exc_info=True)


def _log_faults(steps: Iterable[Step]) -> None:
    for step in steps:
        for event in step.events:
            if event.kind in _FAULT_KINDS:
                _log_error("fault not journaled", kind=str(event.kind), data=event.data)


def _log_error(message: str, **details: object) -> None:
    # The log may be on the very disk that is full, and the writer has to outlive that.
    with suppress(OSError, ValueError):
        _log.error(message, **details)
