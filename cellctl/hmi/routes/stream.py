"""The route that pushes the cell's status to a page, as server-sent events."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import StreamingResponse

from cellctl.hmi.feed import Feed, Listener
from cellctl.hmi.security.guard import NEEDS_TOKEN, Caller, token_of
from cellctl.hmi.security.sessions import Sessions, User
from cellctl.model.commands import Role

MOST_STREAMS = 64
MOST_FOR_VIEWERS = 48  # the rest are kept for those who run the cell
MOST_FOR_ONE_USER = 16


class _Events(StreamingResponse):
    media_type = "text/event-stream"


def stream_routes(feed: Feed, sessions: Sessions) -> APIRouter:
    router = APIRouter(prefix="/api", dependencies=[NEEDS_TOKEN])
    seats: Counter[User] = Counter()

    async def listening(user: Caller, signals: bool = False) -> AsyncIterator[Listener]:
        most = MOST_FOR_VIEWERS if user.role is Role.VIEWER else MOST_STREAMS
        if seats[user] >= MOST_FOR_ONE_USER or seats.total() >= most:
            raise HTTPException(429, "Too many pages are open: close one.", {"Retry-After": "5"})
        seats[user] += 1
        try:
            with feed.listening(signals=signals) as listener:
                yield listener
        finally:
            seats[user] -= 1

    async def messages(listener: Listener, token: str) -> AsyncIterator[bytes]:
        while (message := await listener.next()) and sessions.use(token):
            yield message

    @router.get("/stream", response_class=_Events)
    async def stream(
        request: Request, listener: Annotated[Listener, Depends(listening)]
    ) -> _Events:
        """Messages of `{healthy, tick, status}`, 2 to 10 a second, until the session ends."""
        headers = {"X-Accel-Buffering": "no"}  # or nginx would hold messages back
        return _Events(messages(listener, token_of(request)), headers=headers)

    return router
