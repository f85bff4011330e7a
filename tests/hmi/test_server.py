import asyncio
import cProfile
import logging
import signal
import socket
import sys

import httpx
import pytest

from cellctl.hmi.connection import serving
from cellctl.hmi.server import bind, warm_up
from cellctl.model.errors import InputError


def address_of(sock):
    return "{}:{}".format(*sock.getsockname())


def client_of(sock):
    return httpx.AsyncClient(base_url=f"http://{address_of(sock)}", trust_env=False, verify=False)


@pytest.mark.parametrize("listen", ["127.0.0.1:0", "localhost:0"])
def test_port_zero_takes_a_free_port(listen):
    with bind(listen) as sock:
        host, port = sock.getsockname()
        assert host == "127.0.0.1"
        assert port > 0


def test_an_ipv6_address_goes_in_brackets():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this computer has no IPv6 loopback")
    with bind("[::1]:0") as sock:
        assert sock.getsockname()[0] == "::1"


@pytest.mark.parametrize(
    "listen",
    ["", "8080", ":8080", "127.0.0.1", "127.0.0.1:http", "127.0.0.1:65536", "::1:80", "[::1]"],
)
def test_a_malformed_address_is_refused_with_an_example(listen):
    with pytest.raises(InputError, match="write HOST:PORT, such as"):
        bind(listen)


def test_an_unknown_host_is_one_sentence(monkeypatch):
    def not_found(*args, **kwargs):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    with pytest.raises(InputError, match=r"^cannot listen on localhost:0: no such host$"):
        bind("localhost:0")


def test_a_taken_port_is_one_sentence():
    with bind("127.0.0.1:0") as first, pytest.raises(InputError, match="the port is taken"):
        bind(address_of(first))


async def test_it_serves_quietly_and_leaves_signals_and_logging_alone(app, caplog):
    def settings():
        handlers = [logging.getLogger(name).handlers[:] for name in ("", "uvicorn")]
        return signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), handlers

    caplog.set_level(logging.INFO)
    before = settings()
    sock = bind("127.0.0.1:0")
    async with serving(app, sock), client_of(sock) as client:
        assert (await client.get("/healthz")).status_code == 200
        assert settings() == before
    assert [record for record in caplog.records if record.name == "uvicorn.access"] == []
    assert sock.fileno() == -1


@pytest.mark.skipif(sys.platform == "win32", reason="an exclusive port may linger on Windows")
async def test_a_restart_gets_its_port_back_although_a_browser_was_connected(app):
    sock = bind("127.0.0.1:0")
    address = address_of(sock)
    async with client_of(sock) as client, serving(app, sock):
        await client.get("/healthz")
    bind(address).close()


async def test_a_stuck_client_is_dropped_at_shutdown(app):
    sock = bind("127.0.0.1:0")
    tasks = asyncio.all_tasks()
    async with serving(app, sock):
        reader, writer = await asyncio.open_connection(*sock.getsockname())
        writer.write(
            b"POST /api/login HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Length: 99\r\nExpect: 100-continue\r\n\r\n"
        )
        await reader.readuntil(b"Continue\r\n\r\n")  # it now waits for a body that never comes
    await asyncio.gather(*asyncio.all_tasks() - tasks)
    assert await reader.read() == b""
    writer.close()
    await writer.wait_closed()


@pytest.mark.parametrize("path", ["/", "/openapi.json"])
async def test_after_warming_up_a_first_request_is_no_more_work_than_a_later_one(
    app, client_for, path
):
    await warm_up(app)
    client, calls = client_for(), []
    await client.get("/healthz")  # the client has a first time too
    for _ in range(2):
        with cProfile.Profile() as profile:
            assert (await client.get(path)).status_code == 200
        calls.append(sum(entry.callcount for entry in profile.getstats()))
    assert calls[0] < 3 * calls[1]
