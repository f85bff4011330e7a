"""What comes before serving: binding the listening socket, and warming the application up."""

import errno
import re
import socket
import sys
from contextlib import ExitStack

import anyio
import anyio.lowlevel
from fastapi import FastAPI

from cellctl.model.errors import InputError

_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^\s\[\]]+)\]|(?P<host>[^\s:/\[\]]+)):(?P<port>[0-9]{1,5})")

_REASONS = {
    errno.EADDRINUSE: "the port is taken; stop what is using it, or choose another",
    errno.EADDRNOTAVAIL: "that is not an address of this computer",
    errno.EACCES: "this user may not use that port",
}


def bind(listen: str) -> socket.socket:
    """Listen on `HOST:PORT` or `[IPV6]:PORT`; port 0 takes any free one.

    This is apart from `serving` so that a taken port is reported before anything else has begun.
    """
    match = _ADDRESS.fullmatch(listen)
    if not match or int(match["port"]) > 65535:
        raise InputError(f'cannot listen on "{listen}": write HOST:PORT, such as 127.0.0.1:8080')
    try:
        return _listen(match["ipv6"] or match["host"], int(match["port"]))
    except (socket.gaierror, UnicodeError):
        reason = "no such host"
    except OSError as error:
        reason = _REASONS.get(error.errno or 0) or error.strerror or str(error)
    raise InputError(f"cannot listen on {listen}: {reason}")


def _listen(host: str, port: int) -> socket.socket:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    # Of a name with both kinds, such as localhost, the IPv4 address is the one every client tries.
    family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    with ExitStack() as on_failure:
        # asyncio turns off Nagle's delay only on a socket that names its protocol.
        sock = on_failure.enter_context(socket.socket(family, kind, socket.IPPROTO_TCP))
        if sys.platform == "win32":
            # SO_REUSEADDR would let two programs share the port there.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            # A restart need not wait for the last run's connections to time out.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(address)
        sock.listen()
        on_failure.pop_all()
    return sock


async def warm_up(app: FastAPI) -> None:
    """Do now what FastAPI leaves for first requests, which would stall a scan for 0.1 s."""
    app.openapi()
    nowhere = {"type": "http", "method": "GET", "path": "/nowhere", "headers": []}
    for route in app.routes:
        route.matches(nowhere)  # a router prepares its routes when it is first asked
    await anyio.lowlevel.checkpoint()  # which imports its support for asyncio
