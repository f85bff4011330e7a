"""A simulated device's terminals: all that its server needs from the cell behind them."""

from typing import Any, NamedTuple, Protocol

from cellctl.model.signals import Value


class HttpAnswer(NamedTuple):
    body: Any
    after_us: int


class Terminals(Protocol):
    def raw(self, signal: str) -> Value:
        """Return the signal's raw value at this moment."""

    def receive(self, signal: str, raw: Value) -> None:
        """Take what a client wrote to the signal's address, be it an output or an input.

        The signals of one request come in address order.
        """

    def reachable(self, device: str) -> bool:
        """Return False while the device's cable is pulled: it neither answers nor obeys."""

    def answer(self, device: str, request: Any) -> HttpAnswer | None:
        """Return what an http device answers to a call, or None if it does not."""
