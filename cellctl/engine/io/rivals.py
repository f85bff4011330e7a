"""Notices another service on the same cell, by a heartbeat that moves without this one."""

from collections import deque
from collections.abc import Mapping

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Heartbeat
from cellctl.model.signals import Reading, Value
from cellctl.model.steps.frames import Write

LISTEN_PERIODS = 4  # after connecting, and before writing; a bit that toggles rises twice in them
MOST_UNSEEN = 16  # of our own beats that have yet to read back


class Rivals:
    def __init__(self, cellmap: CellMap, heartbeat: Heartbeat) -> None:
        self._listen_us = LISTEN_PERIODS * heartbeat.period_ms * 1000
        self._timeout_us = heartbeat.timeout_ms * 1000
        self._devices = {name: cellmap.signals[name].device for name in heartbeat.outputs}
        self._unseen: dict[str, deque[Value]] = {
            name: deque(maxlen=MOST_UNSEEN) for name in self._devices
        }
        self._last: dict[str, Value] = {}
        self._connected_us: dict[str, int] = {}  # by device
        self._moved_us = 0
        self.listening = set(self._devices.values())  # those that must not get our heartbeat yet
        self.moving = ""  # the heartbeat that somebody else is writing

    def wrote(self, beats: list[Write]) -> None:
        for beat in beats if self._unseen else ():
            self._unseen[beat.signal].append(beat.raw)

    def follow(self, device: str, sent_us: int, changed: Mapping[str, Reading]) -> bool:
        """Take a completed read, and tell whether that device has a heartbeat of ours."""
        if device not in self._devices.values():
            return False
        if sent_us - self._connected_us.setdefault(device, sent_us) < self._listen_us:
            self.listening.add(device)
        else:
            self.listening.discard(device)
        for name in self._devices:
            if name in changed and self._is_foreign(name, changed[name].raw):
                self.moving, self._moved_us = name, sent_us
        if self.moving and sent_us - self._moved_us > max(self._timeout_us, self._listen_us):
            self.moving = ""
        return True

    def _is_foreign(self, name: str, raw: Value | None) -> bool:
        before, unseen = self._last.pop(name, None), self._unseen[name]
        if raw is None:
            return False
        self._last[name] = raw
        if raw in unseen:
            while unseen.popleft() != raw:
                pass
            return False
        # A device may clear it, by design or as it restarts, so a zero proves nothing.
        return before is not None and raw != before and bool(raw)

    def forget(self, device: str) -> None:
        """The link is down. Nothing can be heard there, and that must not hold up a stop."""
        self.listening.discard(device)
        self._connected_us.pop(device, None)
        self._last = {
            name: raw for name, raw in self._last.items() if self._devices[name] != device
        }
