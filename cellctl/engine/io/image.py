"""The process image: the last reading of every signal, and what it is still good for."""

from collections.abc import Iterable, Mapping

from cellctl.checks import Check
from cellctl.engine.io.agenda import Agenda
from cellctl.model.cellmap import CellMap
from cellctl.model.checks.verdicts import Readings, Sample, Verdict
from cellctl.model.signals import Quality, Reading, Signal, SignalState, Value
from cellctl.model.steps.frames import Frame
from cellctl.model.steps.start import CycleStart

CHATTER_DEBOUNCES = 5  # a signal that has not settled in this many debounce times is bad
BOUNCE_MS = 50  # a bit that changes back within this, or its debounce time, has bounced
MOST_ANSWERS = 128
_EVER = -(2**63)


class Image:
    def __init__(self, cellmap: CellMap, agenda: Agenda, start: CycleStart) -> None:
        self._map = cellmap
        self._agenda = agenda
        self._stale_us = 1000 * min(
            (cellmap.devices[n].stale_ms for n in cellmap.scanned), default=0
        )
        self._entries: dict[str, SignalState] = {}
        self._settling: set[str] = set()
        self._changed: dict[str, SignalState] = {}  # by the latest frame
        self._fresh_as_of: Mapping[str, int] = {}
        self._oldest_read_us = -1  # no device that is in contact was last read before this
        # What `sample` would give, kept up to date as signals change: the values; and the same
        # as keys of `Check.answers`, once as they are and once as proof.
        self._values: dict[str, Value | None] = dict.fromkeys(cellmap.signals)
        self._keys: dict[str, object] = dict.fromkeys(cellmap.signals)
        self._proof_keys: dict[str, object] = dict.fromkeys(cellmap.signals)
        self._bounces = dict(start.bounces)
        self._forced: Mapping[str, Value] = {}
        self._pretended: Mapping[str, Value] = {}
        self._imposed: Mapping[str, Value] = {}  # both of those
        self.stale = {name: why for name, why in start.stale.items() if name in cellmap.devices}
        self._restore(start.signals)

    def save(self, start: CycleStart) -> None:
        start.signals, start.stale = self.states(), dict(self.stale)
        start.bounces = dict(self._bounces)

    def apply(self, frame: Frame) -> Mapping[str, SignalState]:
        """Take a frame's readings, and return the signals that it changed."""
        self._changed = {}
        if frame.skipped:
            self._restore(frame.skipped)
        fresh_as_of, was_stale = frame.fresh_as_of, self.stale
        oldest_us = min(fresh_as_of.values()) if fresh_as_of else -1
        same_devices = fresh_as_of.keys() == self._fresh_as_of.keys()
        self._fresh_as_of, self._oldest_read_us = fresh_as_of, oldest_us
        late = frame.now_us - oldest_us >= self._stale_us
        if was_stale or late or frame.down or not same_devices:
            self.stale = self._find_stale(frame)
        for name, reading in frame.readings.items():
            if signal := self._map.signals.get(name):  # a recording may have others
                self._take(signal, signal.usable(reading))
        if self.stale is not was_stale:
            self._follow_links(was_stale)
        if self._settling:
            self._settle()
        return self._changed

    def _set(self, name: str, state: SignalState) -> None:
        self._entries[name] = self._changed[name] = state
        if state.changing_us is None:
            self._settling.discard(name)
        else:
            self._settling.add(name)
        self._refresh(name)

    def _follow_links(self, was_stale: Mapping[str, str]) -> None:
        for device in was_stale.keys() ^ self.stale.keys():
            if device in was_stale:
                self._distrust_debounced(device)
            for signal in self._map.signals_by_device[device]:
                self._refresh(signal.name)

    def _settle(self) -> None:
        for name in sorted(self._settling):
            signal, entry = self._map.signals[name], self._entries[name]
            if self._is_read_after(signal.device, entry.since_us + signal.debounce_ms * 1000):
                self._set(name, entry._replace(settled=entry.raw, changing_us=None))

    def _refresh(self, name: str) -> None:
        entry, unusual = self._entries.get(name), self.stale or self._imposed
        if entry and entry.settled is not None and not (unusual or name in self._settling):
            value: Value | None = self._map.signals[name].to_logical(entry.settled)
        else:
            value = self.sample(name).value
        self._values[name] = value
        # True equals 1, which a check of a bit must not take it for.
        key = self._keys[name] = (b"off", b"on")[value] if isinstance(value, bool) else value
        unsteady = name in self._settling and name not in self._imposed
        self._proof_keys[name] = None if unsteady else key

    def _find_stale(self, frame: Frame) -> dict[str, str]:
        stale = {}
        for device in map(self._map.devices.__getitem__, self._map.scanned):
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
        now_us, settled, changing_us = self._agenda.now_us, reading.raw, None
        if signal.debounce_ms and reading.raw is not None:
            settled = old.settled if old else None
            changing_us = now_us if old is None or old.changing_us is None else old.changing_us
        self._set(signal.name, SignalState(*reading, now_us, settled, changing_us))

    def _distrust_debounced(self, device: str) -> None:
        """Start the debounce again: nobody knows what the signal did while the link was out."""
        for signal in self._map.signals_by_device[device]:
            entry = self._entries.get(signal.name)
            if signal.debounce_ms and entry and entry.raw is not None:
                now_us = self._agenda.now_us
                self._set(signal.name, SignalState(entry.raw, "", now_us, None, now_us))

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

    @property
    def unforced(self) -> Readings:
        return _View(self, None, self._pretended)

    def actual(self, name: str) -> Value | None:
        """Return what the sensor itself says."""
        return self.sample(name, None, {}).value

    def misread(self, names: Iterable[str]) -> list[str]:
        """Return those of these signals whose force hides what the sensor says."""
        forced = self._forced
        found = [n for n in names if n in forced and forced[n] != self.actual(n)] if forced else []
        self._agenda.note(len(found))
        return found

    def truly_proves(self, check: Check) -> bool:
        """Tell whether the check is proved, and owes none of that to a force."""
        return self.proves(check) and not self.misread(check.signals)

    def changed_us(self, name: str) -> int | None:
        return entry.since_us if (entry := self._entries.get(name)) else None

    def was_read(self, device: str) -> bool:
        return device in self._fresh_as_of

    def was_read_after(self, device: str, after_us: int) -> bool:
        """Tell whether a read sent after that time is in, and ask for none."""
        self._agenda.note(was_read := self._fresh_as_of.get(device, after_us) > after_us)
        return was_read

    def is_read_after(self, device: str, after_us: int) -> bool:
        """Tell whether a read sent after that time is in, and if not, ask for one."""
        is_read = self._is_read_after(device, after_us)
        self._agenda.note((after_us, is_read))
        return is_read

    def _is_read_after(self, device: str, after_us: int) -> bool:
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
        if after_us is not None and not self._is_read_after(signal.device, after_us):
            return Sample(signal, None, Quality.STALE, "not read again yet", unread=True)
        if name in (imposed := self._imposed if imposed is None else imposed):
            return Sample(signal, imposed[name], forced=True)
        entry = self._entries.get(name)
        if entry is None:
            return Sample(signal, None, Quality.STALE, "never read")
        if entry.raw is None:
            return Sample(signal, None, Quality.BAD, entry.problem)
        changing_us = 0 if entry.changing_us is None else entry.since_us - entry.changing_us
        if changing_us > CHATTER_DEBOUNCES * signal.debounce_ms * 1000:
            return Sample(signal, None, Quality.BAD, "chattering")
        if entry.settled is None or (after_us is not None and name in self._settling):
            problem = f"not steady for {signal.debounce_ms} ms"
            return Sample(signal, None, Quality.STALE, problem, settling=True)
        steady_us = self._agenda.now_us - entry.since_us
        return Sample(signal, signal.to_logical(entry.settled), steady_us=steady_us)

    def value(self, name: str) -> Value | None:
        self._agenda.note(value := self._values[name])
        return value

    def answer(self, check: Check, after_us: int | None = None) -> bool | None:
        """Return what `judge` would, without the evidence, which is most of its cost."""
        answer = self._answer(check, after_us)
        self._agenda.note(answer)
        self._agenda.note_signals(check.signals)
        return answer

    def _answer(self, check: Check, after_us: int | None) -> bool | None:
        if (answers := check.answers) is None:
            return self._judge(check, after_us).answer
        if after_us is not None and after_us >= self._oldest_read_us:
            read, unread = self._count_reads(check, after_us)
            if unread:
                return self._judge(check, after_us).answer if read else None
        key = check.pick(self._keys if after_us is None else self._proof_keys)
        try:
            return answers[key]
        except KeyError:
            if len(answers) > MOST_ANSWERS:  # a gauge has a new value every time
                answers.clear()
        answer = answers[key] = self._judge(check, after_us).answer
        return answer

    def is_unread(self, check: Check, after_us: int) -> bool:
        """Tell, for a plain check of devices in contact, that no reading of it has come yet."""
        if not (check.pure and check.signals) or self.stale:
            return False
        self._agenda.note(unread := self._count_reads(check, after_us)[0] == 0)
        return unread

    def _count_reads(self, check: Check, after_us: int) -> tuple[int, int]:
        """Of its devices in contact, count those read after that time, and ask the others."""
        read = unread = 0
        for device in self._map.devices_of(check.signals):
            if device in self.stale:
                continue
            if self._is_read_after(device, after_us):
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
        verdict = self._judge(check, after_us)
        self._agenda.note((verdict.answer, verdict.cause.code))
        self._agenda.note_signals(check.signals)
        return verdict

    def _judge(self, check: Check, after_us: int | None) -> Verdict:
        return check.evaluate(self if after_us is None else _View(self, after_us))

    def judge_settled(self, check: Check) -> Verdict:
        """Judge by the latest readings, with a signal that is changing taken as unknown."""
        return self.judge(check, _EVER)

    def states(self) -> dict[str, SignalState]:
        return dict(self._entries)

    def _restore(self, states: Mapping[str, SignalState]) -> None:
        for name, state in states.items():
            if name in self._map.signals:  # a recording may have others
                self._set(name, state)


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
