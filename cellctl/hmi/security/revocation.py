"""Ends the sessions of a user whose password or role another process has changed."""

import asyncio

import structlog

from cellctl.hmi.backend import Backend
from cellctl.hmi.security.accounts import Account
from cellctl.hmi.security.sessions import Sessions

RECHECK_S = 2.0

log = structlog.get_logger()


async def end_changed_sessions(backend: Backend, sessions: Sessions) -> None:
    """Compare the sessions with their accounts until cancelled."""
    failing = False
    while True:
        await asyncio.sleep(RECHECK_S)
        try:
            await _check(backend, sessions)
        except Exception as error:
            # Nobody is logged out for that: with a dead disk, Stop is needed most.
            if not failing:
                log.warning("the accounts cannot be read", problem=str(error))
            failing = True
        else:
            failing = False


async def _check(backend: Backend, sessions: Sessions) -> None:
    # Taken before the read, so that a login with a newer password is not judged by an older one.
    if not (opened := sessions.on_accounts()):
        return

    def read() -> dict[str, Account | None]:
        return {name: backend.account(name) for name in {name for name, _ in opened.values()}}

    accounts = await asyncio.to_thread(read)
    stale = {token: name for token, (name, then) in opened.items() if accounts[name] != then}
    for token in stale:
        sessions.close(token)
    for name in set(stale.values()):
        await backend.note("logout", name, {"cause": "the account was changed"}, None)
