"""A Logix string that shows the simulated cell's text."""

import struct

from cellctl.model.signals import Signal
from cellctl.sim.servers.ethernet_ip.cip import WRONG_TYPE, RefusalError, Status
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire.logix_string import LogixString

_USUAL_LENGTH, _USUAL_HANDLE = 82, 0x0FCE  # of the type STRING


def capacity_for(length: int) -> int:
    """Return how long DATA is: that of a STRING if the text fits in one."""
    return max(length, _USUAL_LENGTH)


def layout_for(capacity: int) -> LogixString:
    handle = _USUAL_HANDLE + capacity - _USUAL_LENGTH  # so that each type has its own
    return LogixString(struct.pack("<H", handle), -(-capacity // 4) * 4)


class String:
    """One that no signal uses starts empty, and keeps what is written to it."""

    def __init__(self, layout: LogixString, terminals: Terminals) -> None:
        self.layout = layout
        self.signals: list[Signal] = []
        self._terminals = terminals
        self._text = ""

    def read(self) -> bytes:
        signals = self.signals
        return self.layout.encode(self._terminals.raw(signals[0].name) if signals else self._text)

    def write(self, request: bytes) -> None:
        """Take the data of a request to write the whole structure."""
        code, count, data = struct.unpack_from(f"<4sH{self.layout.size}s", request)
        if (code, count) != (self.layout.code, 1):
            raise RefusalError(Status.LOGIX, WRONG_TYPE)
        try:
            self._text = self.layout.decode(data)
        except ValueError:
            raise RefusalError(Status.BAD_VALUE) from None
        for signal in self.signals:
            self._terminals.receive(signal.name, self._text)
