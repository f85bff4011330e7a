"""Shares a device's signals between its tags and its attributes, and settles each write."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from cellctl.drivers.driver import Sample
from cellctl.drivers.ethernet_ip.attributes import Attributes
from cellctl.drivers.ethernet_ip.connection import Connection
from cellctl.drivers.ethernet_ip.messages import RefusalError
from cellctl.drivers.ethernet_ip.mode import Mode
from cellctl.drivers.ethernet_ip.tags import Tags
from cellctl.model.devices import EthernetIpDevice
from cellctl.model.signals import Signal
from cellctl.model.steps.frames import Outcome, Write
from cellctl.wire import ethernet_ip
from cellctl.wire.ethernet_ip import Field, Tag


class EthernetIpDriver:
    def __init__(self, device: EthernetIpDevice, signals: Sequence[Signal]) -> None:
        parsed = {s: ethernet_ip.parse(s.address, device.profile) for s in signals}
        tags = {signal: at for signal, at in parsed.items() if isinstance(at, Tag)}
        fields = {signal: at for signal, at in parsed.items() if isinstance(at, Field)}
        self._has_tags = bool(tags)
        self._connection = Connection(device)
        self._tags = Tags(self._connection, tags)
        self._attributes = Attributes(self._connection, fields, device.stale_ms)
        self._mode = Mode(self._connection, tags, device.stale_ms)
        self._attribute_of = {signal.name: field.attribute for signal, field in fields.items()}

    async def connect(self) -> None:
        await self._connection.open()

    async def set_up(self) -> None:
        if self._has_tags:
            await self._connection.open_to_controller()

    async def close(self) -> None:
        await self._connection.close()

    async def read(self, *, explicit: bool) -> AsyncGenerator[Sample, None]:
        if self._mode.is_due:
            yield await self._mode.ask()
        for source in (self._tags, self._attributes):
            async with aclosing(source.scan()) as samples:
                async for sample in samples:
                    yield self._mode.without_frozen(sample)

    async def write(self, writes: Sequence[Write]) -> tuple[Outcome, str]:
        try:
            if writes[0].signal in self._attribute_of:
                await self._attributes.write(writes)
            else:
                await self._tags.write(*writes)
        except ValueError as misfit:
            return Outcome.REJECTED, str(misfit)
        except RefusalError as refusal:
            return refusal.outcome, str(refusal)
        return Outcome.DONE, ""

    def continues(self, run: Sequence[Write], write: Write) -> bool:
        attribute = self._attribute_of.get(write.signal)
        return (
            attribute is not None
            and attribute == self._attribute_of.get(run[0].signal)
            # Merged with its own end, a pulse would never reach the device.
            and all(earlier.signal != write.signal for earlier in run)
            # One that is to be rejected must not take the others with it.
            and all(self._attributes.can_carry(each) for each in (run[0], write))
        )
