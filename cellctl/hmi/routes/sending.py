"""The one way from a route to the cell, with the checks that need the request's body."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, HTTPException, Request
from pydantic import BaseModel, ConfigDict

from cellctl.hmi.security.access import needs_engineer
from cellctl.hmi.security.audit import Audit
from cellctl.hmi.security.guard import Caller, address_of
from cellctl.hmi.security.sessions import User
from cellctl.hmi.ticks import Ticks
from cellctl.model.commands import Command, Role
from cellctl.port import CellPort

_STALE = "The screen was out of date, so nothing was done; look at it and press again."


class Args(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True, slots=True)
class Done:
    state: str  # PackML, just after the command


@dataclass(frozen=True, slots=True)
class Sender:
    user: User
    address: str
    tick: str | None  # the last one that the page saw


async def _sender(
    request: Request, user: Caller, cell_tick: Annotated[str | None, Header()] = None
) -> Sender:
    # The tick is taken as text, so that a malformed one cannot block a stop.
    return Sender(user, address_of(request), cell_tick)


From = Annotated[Sender, Depends(_sender)]


class Desk:
    def __init__(self, port: CellPort, audit: Audit, ticks: Ticks) -> None:
        self._port = port
        self._audit = audit
        self._ticks = ticks

    async def send(self, sender: Sender, command: Command) -> Done:
        """Send a command to the engine, which journals it."""
        user, name = sender.user, command.name
        # No status is built ahead of a stop, so that none can delay or fail it.
        if user.role is not Role.ENGINEER and not command.halts:
            status = self._port.status(with_signals=False)
            if why := needs_engineer(command, status):
                await self._audit.forbidden(name, user.name, sender.address, why)
                raise HTTPException(403, why)
        if not command.halts:
            await self._refuse_if_stale(sender, name, command.args)
        try:
            refusal = await self._port.send(command, user.name)
        except TimeoutError:
            raise HTTPException(
                503, "The command was not confirmed and may still act; check the cell's state."
            ) from None
        return self._outcome(refusal)

    async def do(
        self, sender: Sender, name: str, args: dict[str, Any], action: Callable[[], str | None]
    ) -> Done:
        """Do and journal something that is not the engine's. `action` returns any refusal."""
        await self._refuse_if_stale(sender, name, args)
        refusal = action()
        await self._port.note(name, sender.user.name, args, refusal)
        return self._outcome(refusal)

    async def _refuse_if_stale(self, sender: Sender, name: str, args: dict[str, Any]) -> None:
        if sender.tick is None or self._ticks.is_fresh(sender.tick):
            return
        await self._port.note(name, sender.user.name, args, _STALE)
        raise HTTPException(409, _STALE)

    def _outcome(self, refusal: str | None) -> Done:
        if refusal is not None:
            raise HTTPException(409, refusal)
        return Done(self._port.status(with_signals=False).state)
