"""Text that waits for a terminal, a pipe or a file, and the thread that writes it there."""

import logging
import threading
import time
from collections.abc import Callable

LIMIT_BYTES = 4 * 2**20
_CHUNK_BYTES = 16 * 2**10  # small enough that a slow reader is seen to be reading
_LOOK_S = 0.005


class Backlog:
    """Adding never waits for the reader. Once it is full, lines are lost until it has emptied."""

    def __init__(self, name: str, write: Callable[[bytes], int | None]) -> None:
        """`write` must be unbuffered: a thread stuck with a buffer's lock would hang the exit."""
        self._name = name
        self._write = write
        self._turn = threading.RLock()  # a signal handler or a finaliser may print in mid-print
        self._news = threading.Condition(self._turn)
        self._waiting = bytearray()
        self._writing = b""
        self._written_bytes = 0
        self._lost_lines = 0
        self._overflowed = False
        self._in_lost_line = False
        self._in_kept_line = False
        self._idle = True
        self.error: OSError | None = None  # why the latest write failed
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def add(self, data: bytes) -> None:
        with self._turn:
            if not self._overflowed and len(self._waiting) + len(data) > LIMIT_BYTES:
                self._overflow()
            if self._overflowed:
                self._lose(data)
            else:
                self._keep(data)
            self._idle = False
            self._news.notify()

    def wait(self, patience_s: float) -> bool:
        """Return True once all is written, or False if the reader takes nothing for that long."""
        seen, give_up_s = self._written_bytes, time.monotonic() + patience_s
        while not self._idle:
            if self._written_bytes != seen:
                seen, give_up_s = self._written_bytes, time.monotonic() + patience_s
            elif time.monotonic() > give_up_s:
                return False
            time.sleep(_LOOK_S)  # on Windows, Ctrl-C interrupts a sleep but not a wait for a lock
        return True

    def abandon(self) -> None:
        """Report whatever is still unwritten as lost."""
        with self._turn:
            self._lost_lines += (self._writing + self._waiting).count(b"\n")
        self._report_loss()

    def _keep(self, data: bytes) -> None:
        if data:
            self._waiting += data
            self._in_kept_line = not data.endswith(b"\n")

    def _lose(self, data: bytes) -> None:
        if data:
            self._lost_lines += data.count(b"\n")
            self._in_lost_line = not data.endswith(b"\n")

    def _overflow(self) -> None:
        """Leave no half line, which would run into the next one that is kept."""
        self._overflowed = True
        if self._in_kept_line:
            self._in_kept_line, self._in_lost_line = False, True
            if whole_lines := self._waiting.rfind(b"\n") + 1:
                del self._waiting[whole_lines:]
            else:  # its beginning may be out already
                self._waiting += b"\n"

    def _run(self) -> None:
        while True:
            with self._turn:
                self._news.wait_for(lambda: not self._idle)
                self._writing = bytes(self._waiting[:_CHUNK_BYTES])
                del self._waiting[:_CHUNK_BYTES]
            self._write_chunk()
            with self._turn:
                if self._waiting:
                    continue
                self._lost_lines += self._in_lost_line
                self._overflowed = self._in_lost_line = False
            if not self.error:  # or a report that cannot be written would call for another
                self._report_loss()
            with self._turn:
                self._idle = not (self._waiting or self._overflowed)

    def _write_chunk(self) -> None:
        try:
            while self._writing:
                if count := self._write(self._writing):
                    self._writing = self._writing[count:]
                    self._written_bytes += count
                    self.error = None
                else:  # it is full, and another program has made it non-blocking
                    time.sleep(_LOOK_S)
        except OSError as error:  # a full disk or a closed terminal must not end the service
            with self._turn:
                self._lost_lines += self._writing.count(b"\n")
                self._writing, self.error = b"", error

    def _report_loss(self) -> None:
        with self._turn:
            lost, self._lost_lines = self._lost_lines, 0
        if lost:
            message = "lines were lost from %s, which was not taking them: %d"
            logging.getLogger(__name__).error(message, self._name, lost)
