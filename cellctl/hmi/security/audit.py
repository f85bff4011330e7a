"""Puts on record what never reaches the engine as a command: logins, and requests turned away."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import structlog

from cellctl.hmi.backend import Backend

_BURST = 20
_REFILL_S = 60  # for each entry after those

log = structlog.get_logger()


@dataclass(slots=True)
class _Ration:
    left: float
    as_of_s: float
    skipped: int = 0


class Audit:
    """A viewer or a stranger can cause these at will, so they are rationed.

    Each user has a ration of each kind, and all strangers share one, so that nobody's flood hides
    what another did. The next entry after a gap counts what was left out.
    """

    def __init__(self, backend: Backend, clock: Callable[[], float] = time.monotonic) -> None:
        self._backend = backend
        self._clock = clock
        self._rations: dict[tuple[str, str], _Ration] = {}  # as many as there are accounts

    async def done(self, name: str, user: str, address: str) -> None:
        await self._note((name, user), name, user, address, None)

    async def forbidden(self, name: str, user: str, address: str, why: str) -> None:
        """`user` is empty for a stranger."""
        await self._note(("forbidden", user), name, user, address, why)

    async def failed_login(self, user: str, address: str, why: str) -> None:
        await self._note(("failed login", ""), "login", user, address, why)

    async def _note(
        self, key: tuple[str, str], name: str, user: str, address: str, refusal: str | None
    ) -> None:
        now_s = self._clock()
        ration = self._rations.setdefault(key, _Ration(_BURST, now_s))
        ration.left = min(_BURST, ration.left + (now_s - ration.as_of_s) / _REFILL_S)
        ration.as_of_s = now_s
        if ration.left < 1:
            if not ration.skipped:
                log.warning("too many to audit each", kind=key[0], user=key[1], address=address)
            ration.skipped += 1
            return
        args: dict[str, Any] = {"address": address}
        if ration.skipped:
            args["skipped"] = ration.skipped
        ration.left, ration.skipped = ration.left - 1, 0
        await self._backend.note(name, user, args, refusal)
