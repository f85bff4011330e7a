"""The process image: the last reading of every signal, and what it is still good for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cellctl.checks import Check
from cellctl.engine.agenda import Agenda
from cellctl.model.cellmap import CellMap
from cellctl.model.frames import Frame
from cellctl.model.signals import Quality, Reading, Signal, Value
from cellctl.model.verdicts import Readings, Sample, Verdict

CHATTER_DEBOUNCES = 5  # a signal that has not settled in this many debounce times is bad
BOUNCE_MS = 50  # a bit that changes back within this, or its debounce time, has bounced
MOST_ANSWERS = 128
_EVER = -(2**63)


class _Entry(NamedTuple):
    raw: Value | None  # as last read
    problem: str
    since_us: int  # when that value arrived
    settled: Value | None  # the last raw value that outlasted the debounce time


class Image:
    def __init__(self, cellmap: CellMap, agenda: Agenda) -> None:
        self._map = cellmap
        self._agenda = agenda
        self._devices = [cellmap.devices[name] for name in cellmap.scanned]
        self._stale_us = min((device.stale_ms * 1000 for device in self._devices), default=0)
        self._entries: dict[str, _Entry] = {}
        self._settling: dict[str, int] = {}  # since when each has been changing
        self._fresh_as_of: Mapping[str, int] = {}
        self._oldest_read_us = -1  # no device that is in contact was last read before this
        # What `sample` would give, kept up to date as signals change: the values; and the same
        # as keys of `Check._answers`, once as they are and once as proof.
        self._values: dict[str, Value | None] = dict.fromkeys(cellmap.signals)
        self._keys: dict[str, object] = dict.fromkeys(cellmap.signals)
        self._proof_keys: dict[str, object] = dict.fromkeys(cellmap.signals)
        self._bounces: dict[str, int] = {}
        self._forced: Mapping[str, Value] = {}
        self._pretended: Mapping[str, Value] = {}
        self._imposed: Mapping[str, Value] = {}  # both of those
        self.stale: dict[str, str] = {device.name: "not read yet" for device in self._devices}

    def apply(self, frame: Frame) -> None:
        fresh_as_of, was_stale = frame.fresh_as_of, self.stale
        oldest_us = min(fresh_as_of.values()) if fresh_as_of else -1
        same_devices = fresh_as_of.keys() == self._fresh_as_of.keys()
        self._fresh_as_of, self._oldest_read_us = fresh_as_of, oldest_us
        late = frame.now_us - oldest_us >= self._stale_us
        if was_stale or late or frame.down or not same_devices:
            self.stale = self._find_stale(frame)
        for name, reading in frame.readings.items():
            if signal := self._map.signals.get(name):  # a recording may have others
                self._take(signal, reading)
                self._refresh(name)
        if self.stale is not was_stale:
            self._follow_links(was_stale)
        if self._settling:
            self._settle()

    def _follow_links(self, was_stale: Mapping[str, str]) -> None:
        for device in was_stale.keys() ^ self.stale.keys():
            if device in was_stale:
                self._distrust_debounced(device)
            for signal in self._map.signals_by_device[device]:
                self._refresh(signal.name)

    def _settle(self) -> None:
        for name in list(self._settling):
            signal, entry = self._map.signals[name], self._entries[name]
            if self.is_read_after(signal.device, entry.since_us + signal.debounce_ms * 1000):
                self._entries[name] = entry._replace(settled=entry.raw)
                del self._settling[name]
                self._refresh(name)

    def _refresh(self, name: str) -> None:
        entry, unusual = self._entries.get(name), self.stale or self._imposed
        if entry and entry.settled is not None and not (unusual or name in self._settling):
            value: Value | None = self._map.signals[name].to_logical(entry.settled)
        else:
            value = self.sample(name).value
        self._values[name] = value
        # True equals 1, which a check of a bit must not take it for.
        key = self._keys[name] = ("off", "on")[value] if isinstance(value, bool) else value
        unsteady = name in self._settling and name not in self._imposed
        self._proof_keys[name] = None if unsteady else key

    def _find_stale(self, frame: Frame) -> dict[str, str]:
        stale = {}
        for device in self._devices:
            fresh_us = frame.fresh_as_of.get(device.name)
            if device.name in frame.down:
                stale[device.name] = frame.down[device.name]
            elif fresh_us is None:
                stale[device.name] = "not read yet"
            elif frame.now_us - fresh_us >= device.stale_ms * 1000:
                stale[device.name] = f"no reading within {device.stale_ms} ms"
        return stale

    def _take(self, signal: Signal, reading: Reading) -> None:
        old = self._entries.get(signal.name)
        if old and (old.raw, old.problem) == reading:
            return
        if old and isinstance(old.raw, bool) and reading.raw is not None and not signal.is_output:
            lasted_ms = (self._agenda.now_us - old.since_us) / 1000
            if lasted_ms <= max(BOUNCE_MS, signal.debounce_ms):
                self._bounces[signal.name] = self._bounces.get(signal.name, 0) + 1
        settled = reading.raw
        if signal.debounce_ms and reading.raw is not None:
            settled = old.settled if old else None
            self._settling.setdefault(signal.name, self._agenda.now_us)
        else:
            self._settling.pop(signal.name, None)
        self._entries[signal.name] = _Entry(*reading, self._agenda.now_us, settled)

    def _distrust_debounced(self, device: str) -> None:
        """Start the debounce again: nobody knows what the signal did while the link was out."""
        for signal in self._map.signals_by_device[device]:
            entry = self._entries.get(signal.name)
            if signal.debounce_ms and entry and entry.raw is not None:
                self._entries[signal.name] = _Entry(entry.raw, "", self._agenda.now_us, None)
                self._settling[signal.name] = self._agenda.now_us

    def take_bounces(self) -> dict[str, int]:
        bounces, self._bounces = self._bounces, {}
        return dict(sorted(bounces.items()))

    def force(self, values: Mapping[str, Value]) -> None:
        self._forced = values
        self._impose()

    def pretend(self, values: Mapping[str, Value]) -> None:
        self._pretended = values
        self._impose()

    def _impose(self) -> None:
        before, self._imposed = self._imposed, {**self._forced, **self._pretended}
        for name in (before.keys() | self._imposed.keys()) & self._values.keys():
            self._refresh(name)

    @property
    def real(self) -> Readings:
        """The readings without a dry cycle's imaginary parts."""
        return _View(self, None, self._forced)

    def actual(self, name: str) -> Value | None:
        """Return what the sensor itself says."""
        return self.sample(name, None, {}).value

    def changed_us(self, name: str) -> int | None:
        return entry.since_us if (entry := self._entries.get(name)) else None

    def was_read(self, device: str) -> bool:
        return device in self._fresh_as_of

    def is_read_after(self, device: str, after_us: int) -> bool:
        """Tell whether a read sent after that time is in, and if not, ask for one."""
        fresh_us = self._fresh_as_of.get(device)
        if fresh_us is not None and fresh_us > after_us:
            return True
        self._agenda.await_read(device, after_us)
        return False

    def sample(
        self, name: str, after_us: int | None = None, imposed: Mapping[str, Value] | None = None
    ) -> Sample:
        """Return the last debounced value, as a watch needs, so that a glitch trips nothing.

        With `after_us`, return proof instead: a value that was read after that time, and that
        is not in the middle of changing. A force stands in for a sensor, never for its link.
        """
        signal = self._map.signals[name]
        if signal.device in self.stale:
            return Sample(signal, None, Quality.STALE, self.stale[signal.device])
        if after_us is not None and not self.is_read_after(signal.device, after_us):
            return Sample(signal, None, Quality.STALE, "not read again yet", unread=True)
        if name in (imposed := self._imposed if imposed is None else imposed):
            return Sample(signal, imposed[name], forced=True)
        entry = self._entries.get(name)
        if entry is None:
            return Sample(signal, None, Quality.STALE, "never read")
        if entry.raw is None:
            return Sample(signal, None, Quality.BAD, entry.problem)
        changing_us = entry.since_us - self._settling.get(name, entry.since_us)
        if changing_us > CHATTER_DEBOUNCES * signal.debounce_ms * 1000:
            return Sample(signal, None, Quality.BAD, "chattering")
        if entry.settled is None or (after_us is not None and name in self._settling):
            problem = f"not steady for {signal.debounce_ms} ms"
            return Sample(signal, None, Quality.STALE, problem, settling=True)
        steady_us = self._agenda.now_us - entry.since_us
        return Sample(signal, signal.to_logical(entry.settled), steady_us=steady_us)

    def value(self, name: str) -> Value | None:
        return self._values[name]

    def answer(self, check: Check, after_us: int | None = None) -> bool | None:
        """Return what `judge` would, without the evidence, which is most of its cost."""
        if (answers := check._answers) is None:
            return self.judge(check, after_us)._answer
        if after_us is not None and after_us >= self._oldest_read_us:
            read, unread = self._count_reads(check, after_us)
            if unread:
                return self.judge(check, after_us)._answer if read else None
        key = check._pick(self._keys if after_us is None else self._proof_keys)
        try:
            return answers[key]
        except KeyError:
            if len(answers) > MOST_ANSWERS:  # a gauge has a new value every time
                answers.clear()
        answer = answers[key] = self.judge(check, after_us)._answer
        return answer

    def is_unread(self, check: Check, after_us: int) -> bool:
        """Tell, for a plain check of devices in contact, that no reading of it has come yet."""
        if not (check._pure and check._signals) or self.stale:
            return False
        return self._count_reads(check, after_us)[0] == 0

    def _count_reads(self, check: Check, after_us: int) -> tuple[int, int]:
        """Of its devices in contact, count those read after that time, and ask the others."""
        read = unread = 0
        for device in self._map.devices_of(check._signals):
            if device in self.stale:
                continue
            if self.is_read_after(device, after_us):
                read += 1
            else:
                unread += 1
        return read, unread

    def passes(self, check: Check, after_us: int | None = None) -> bool:
        return self.answer(check, after_us) is True

    def proves(self, check: Check) -> bool:
        """Tell whether `judge_settled` passes."""
        return self.answer(check, _EVER) is True

    def judge(self, check: Check, after_us: int | None = None) -> Verdict:
        return check._evaluate(self if after_us is None else _View(self, after_us))

    def judge_settled(self, check: Check) -> Verdict:
        """Judge by the latest readings, with a signal that is changing taken as unknown."""
        return self.judge(check, _EVER)

    def snapshot(self) -> dict[str, Any]:
        return {
            "entries": dict(self._entries),
            "settling": dict(self._settling),
            "stale": dict(self.stale),
            "bounces": dict(self._bounces),
            "forced": dict(self._forced),  # for readers of recordings; `Forces` restores them
        }

    def restore(self, state: dict[str, Any]) -> None:
        known = self._map.signals
        self._entries = {n: _Entry(*entry) for n, entry in state["entries"].items() if n in known}
        self._settling = {name: us for name, us in state["settling"].items() if name in known}
        self._bounces = dict(state["bounces"])
        self.stale = {n: why for n, why in state["stale"].items() if n in self._map.devices}
        for name in self._entries:
            self._refresh(name)


class _View:
    """For one evaluation, in which a combined check may ask for a signal several times."""

    def __init__(
        self, image: Image, after_us: int | None, imposed: Mapping[str, Value] | None = None
    ) -> None:
        self._image = image
        self._after_us = after_us
        self._imposed = imposed
        self._samples: dict[str, Sample] = {}

    def sample(self, name: str) -> Sample:
        if name not in self._samples:
            self._samples[name] = self._image.sample(name, self._after_us, self._imposed)
        return self._samples[name]
