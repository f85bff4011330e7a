"""All that uses uvicorn's private parts, which is why its minor version is pinned.

The HMI shares a process with the device links, so no client may tie up its sockets or memory, and
uvicorn has no settings for those limits. Nor can it be told to leave Ctrl-C to the service.
"""

import asyncio
import socket
import ssl
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from cellctl.hmi.security.guard import LARGEST_HEAD

REQUEST_S = 10.0  # for a whole request to arrive
STUCK_S = 5.0  # for a client to take any of what is waiting for it
MOST_CONNECTIONS = 256
SEND_BUFFER = 64 * 1024  # bytes; left alone, the kernel queues minutes of old statuses
_GRACE_S = 0.5  # for answers that are under way at shutdown


@asynccontextmanager
async def serving(
    app: ASGIApp, sock: socket.socket, tls: ssl.SSLContext | None = None
) -> AsyncIterator[None]:
    """Answer requests on `sock` for the length of the block, and then close it."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        h11_max_incomplete_event_size=LARGEST_HEAD,
        server_header=False,
        workers=1,
        proxy_headers=False,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
    )
    # `Server.serve` would take over Ctrl+C, and that is the service's cue to stop the cell.
    # So its steps are taken here, without that one.
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([])
    # uvicorn would give a silent client a minute for its handshake, and wait for it at shutdown.
    loop = asyncio.get_running_loop()
    accepting = await loop.create_server(
        lambda: Connection(config, server.server_state, {}),
        sock=sock,
        ssl=tls,
        ssl_handshake_timeout=REQUEST_S if tls else None,
    )
    try:
        yield
    finally:
        accepting.close()
        deadline = loop.call_later(_GRACE_S, _hang_up, server)
        await server.shutdown()
        deadline.cancel()


def _hang_up(server: uvicorn.Server) -> None:
    """Drop the clients that are left, so that a stuck browser cannot delay a shutdown."""
    for connection in list(server.server_state.connections):
        connection.transport.abort()


class Connection(H11Protocol):
    _request_timer: asyncio.TimerHandle | None = None
    _stuck_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.address = self.client[0] if self.client else ""
        self.opened_s = time.monotonic()
        with suppress(OSError):  # the client has gone already
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        transport.set_write_buffer_limits(high=1, low=0)
        self._time_the_request()
        if len(self.connections) > MOST_CONNECTIONS:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        for timer in (self._request_timer, self._stuck_timer):
            if timer:
                timer.cancel()
        super().connection_lost(exc)

    def handle_events(self) -> None:
        super().handle_events()
        self._time_the_request()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._expect_progress(None)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stuck_timer:
            self._stuck_timer.cancel()

    @property
    def awaits_request(self) -> bool:
        return self.conn.their_state in (h11.IDLE, h11.SEND_BODY)

    def _time_the_request(self) -> None:
        if self.awaits_request:
            if self._request_timer is None:
                self._request_timer = self.loop.call_later(REQUEST_S, self.transport.abort)
        elif self._request_timer:
            self._request_timer.cancel()
            self._request_timer = None

    def _expect_progress(self, unsent_before: int | None) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent_before is not None and unsent >= unsent_before:
            self.transport.abort()
        else:
            self._stuck_timer = self.loop.call_later(STUCK_S, self._expect_progress, unsent)

    def _make_room(self) -> None:
        """Drop one from the address that has the most, so that a crowd shuts out only itself."""
        everyone = [each for each in self.connections if isinstance(each, Connection)]
        [(busiest, _)] = Counter(each.address for each in everyone).most_common(1)
        theirs = [each for each in everyone if each.address == busiest]
        dropped = min(theirs, key=lambda each: (not each.awaits_request, each.opened_s))
        self.connections.discard(dropped)
        dropped.transport.abort()
