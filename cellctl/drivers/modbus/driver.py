"""The Modbus TCP driver: signals to requests, and replies to readings."""

from collections import deque
from collections.abc import AsyncGenerator, Sequence

from pymodbus.constants import ExcCodes

from cellctl.drivers.driver import Sample, due_for_retry, now_us
from cellctl.drivers.modbus.blocks import Block, Point, plan
from cellctl.drivers.modbus.connection import Connection, RefusalError
from cellctl.drivers.modbus.writes import Writer
from cellctl.model.devices import ModbusDevice
from cellctl.model.signals import Reading, Signal
from cellctl.model.steps.frames import Outcome, Write

_READ_HEAD = 2  # the function and the byte count, before a reply's data
# A device with a lower size limit than the protocol's answers "illegal value".
_ASK_FOR_LESS = (ExcCodes.ILLEGAL_ADDRESS, ExcCodes.ILLEGAL_VALUE)


class ModbusDriver:
    def __init__(self, device: ModbusDevice, signals: Sequence[Signal]) -> None:
        self._points = {signal.name: Point.of(signal, device.profile) for signal in signals}
        self._blocks = plan(self._points.values())
        self._connection = Connection(device)
        self._writer = Writer(self._connection, self._points)

    async def connect(self) -> None:
        await self._connection.open()

    async def set_up(self) -> None:
        """Modbus has no session."""

    async def close(self) -> None:
        await self._connection.close()

    async def read(self, *, explicit: bool) -> AsyncGenerator[Sample, None]:
        waiting = deque([block for block in self._blocks if block.refused_us is None])
        retried = None
        if len(waiting) < len(self._blocks):
            refused_us = {block: block.refused_us for block in self._blocks if block.refused_us}
            retried = due_for_retry(refused_us, nothing_else=not waiting)
        if retried:
            waiting = deque(b for b in self._blocks if b.refused_us is None or b is retried)
        while waiting:
            block, sent_us = waiting.popleft(), now_us()
            try:
                data = (await self._connection.exchange(block.request))[_READ_HEAD:]
            except RefusalError as refusal:
                readings = self._cope(block, refusal, waiting)
            else:
                block.refused_us = None
                readings = {} if data == block.data else block.decode(data)
            yield Sample(sent_us, readings)
        if retried and retried.refused_us is None:
            # The device has changed, as after a download, so the splits may be needless now.
            self._blocks = plan(self._points.values())

    def continues(self, run: Sequence[Write], write: Write) -> bool:
        return self._writer.continues(run, write)

    async def write(self, writes: Sequence[Write]) -> tuple[Outcome, str] | None:
        return await self._writer.write(writes)

    def _cope(
        self, block: Block, refusal: RefusalError, waiting: deque[Block]
    ) -> dict[str, Reading]:
        """Narrow a refusal down to the signals that it is about, within this same scan."""
        if refusal.code not in _ASK_FOR_LESS:
            block.refused_us = None  # nothing against the address, so ask again next scan
        elif halves := block.split():
            index = self._blocks.index(block)
            self._blocks[index : index + 1] = halves
            waiting.extendleft(reversed(halves))
            return {}
        else:
            block.refused_us = now_us()
        return block.spoil(str(refusal))
