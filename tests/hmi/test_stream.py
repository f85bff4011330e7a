"""The pushed status, and clients that are slow, stuck or too many, over real sockets."""

import asyncio
import json
import socket
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import pytest
from pydantic_core import to_jsonable_python

from cellctl.hmi import connection, feed
from cellctl.hmi.feed import Feed
from cellctl.hmi.routes import stream
from cellctl.hmi.server import bind
from cellctl.hmi.ticks import Ticks
from cellctl.model.signals import Quality
from cellctl.model.status import Showing, SignalStatus

PATIENCE_S = 30
GET = "GET {} HTTP/1.0\r\nAuthorization: Bearer {}\r\n\r\n"  # 1.0, so that nothing is chunked


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(connection, "_GRACE_S", 0.01)
    monkeypatch.setattr(feed, "LOOK_S", 0.005)
    monkeypatch.setattr(feed, "REPEAT_S", 0.02)


async def hang_up(writer):
    writer.close()
    with suppress(ConnectionError):
        await writer.wait_closed()


class Site:
    def __init__(self, address, stack):
        self.address = address
        self._stack = stack

    async def connect(self, request=""):
        reader, writer = await asyncio.open_connection(*self.address, limit=2**22)
        self._stack.push_async_callback(hang_up, writer)
        writer.write(request.encode())
        return reader, writer

    async def watch(self, token, query=""):
        reader, writer = await self.connect(GET.format(f"/api/stream{query}", token))
        return int((await reader.readuntil(b"\r\n\r\n")).split()[1]), reader, writer


@pytest.fixture
def serving(app):
    @asynccontextmanager
    async def serving():
        async with asyncio.timeout(PATIENCE_S), AsyncExitStack() as clients:
            sock = bind("127.0.0.1:0")
            async with connection.serving(app, sock):
                yield Site(sock.getsockname(), clients)

    return serving


async def message(reader):
    return json.loads((await reader.readuntil(b"\n\n")).removeprefix(b"data: "))


async def dropped(reader):
    with suppress(ConnectionError):
        await reader.read()
    return True


async def test_a_stream_repeats_follows_changes_and_ends_with_its_session(
    serving, sessions, backend, clock
):
    async with serving() as site:
        token = sessions.open("olga", "operator")
        _, plain, _ = await site.watch(token)
        _, full, _ = await site.watch(sessions.open("erin", "engineer"), "?signals=true")
        first, again = await message(plain), await message(plain)
        assert first["status"] == again["status"]
        assert first["tick"] < again["tick"]
        assert (first["healthy"], first["status"]["signals"]) == (True, {})
        assert (await message(full))["status"]["signals"]["left_prox"]["value"] is False
        backend.change(waiting_for="two\n\nlines")
        backend.stepping = False
        while (latest := await message(plain))["healthy"]:
            pass
        assert latest["status"]["waiting_for"] == "two\n\nlines"
        clock.now_s = 3600  # the engineer's hour is up
        assert await dropped(full)
        sessions.close(token)
        assert await dropped(plain)


async def test_one_status_serves_all_each_gets_the_latest_and_none_is_built_for_nobody(backend):
    source = Feed(backend, Ticks())
    with source.listening(signals=False) as slow, source.listening(signals=True) as quick:
        await quick.next()
        assert backend.looks == 1
        for completed in range(3):
            backend.change(completed=completed)
            await quick.next()
        assert b'"completed":2' in await slow.next()
    looks = backend.looks
    await asyncio.sleep(0.05)
    assert backend.looks == looks


@pytest.mark.parametrize("count", [0, 1, 33, 2000])
async def test_signals_are_described_a_few_at_a_time_and_arrive_whole(backend, count, monkeypatch):
    monkeypatch.setattr(feed, "PATIENCE_S", PATIENCE_S)
    signals = {f'in "{n}"': SignalStatus(n, Quality.GOOD) for n in range(count)}
    backend.change(signals=signals)
    backend.map.shown, asked, between = tuple(signals), [], []
    backend.signals = lambda names: asked.append(len(names)) or {n: signals[n] for n in names}

    def defer(work):
        between.append(len(asked))
        asyncio.get_running_loop().call_soon(work)

    with Feed(backend, Ticks(), defer).listening(signals=True) as listener:
        status = json.loads((await listener.next()).removeprefix(b"data: "))["status"]
    assert status == to_jsonable_python(backend.cell)
    assert max(asked, default=0) == {0: 0, 1: 1, 33: 32, 2000: 250}[count]
    assert set(between) == set(range(len(asked) + 1))  # a scan could run between any two


async def test_a_look_that_has_waited_long_enough_is_finished_without_more_waits(
    backend, monkeypatch
):
    monkeypatch.setattr(feed, "PATIENCE_S", 0)
    deferred = []
    source = Feed(backend, Ticks(), deferred.append)
    with source.listening(signals=True) as first, source.listening(signals=False) as second:
        await asyncio.sleep(0)
        deferred.pop()()  # and no other moment ever comes
        async with asyncio.timeout(PATIENCE_S):
            assert b"left_prox" in await first.next()
            assert b'"signals":{}' in await second.next()


async def test_a_stream_says_that_the_program_has_shown_something_but_not_what(backend):
    backend.change(shown={"pile": "x" * 16_000}, showings={"pile": Showing(event=7, age_s=2)})
    with Feed(backend, Ticks()).listening(signals=True) as listener:
        status = json.loads((await listener.next()).removeprefix(b"data: "))["status"]
    assert (status["shown"], status["showings"]) == ({}, {"pile": {"event": 7, "age_s": 2}})


async def test_an_unchanged_status_is_not_sent_at_every_look(backend, monkeypatch):
    monkeypatch.setattr(feed, "REPEAT_S", PATIENCE_S)
    with Feed(backend, Ticks()).listening(signals=False) as listener:
        await listener.next()
        waiting = asyncio.create_task(listener.next())
        while backend.looks < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        assert not waiting.done()
        backend.change(state="execute")
        assert b'"state":"execute"' in await waiting


async def test_a_status_that_cannot_be_built_ends_the_stream(backend):
    backend.status = None
    with Feed(backend, Ticks()).listening(signals=False) as listener:
        assert await listener.next() is None


async def test_a_socket_that_never_reads_delays_nobody_and_is_dropped(
    serving, sessions, backend, monkeypatch
):
    monkeypatch.setattr(stream, "MOST_FOR_ONE_USER", 1)
    backend.change(waiting_for="x" * 50_000)
    loop, token = asyncio.get_running_loop(), sessions.open("vic", "viewer")
    async with serving() as site:
        _, healthy, _ = await site.watch(sessions.open("olga", "operator"))
        with socket.socket() as stuck:
            stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            stuck.setblocking(False)
            await loop.sock_connect(stuck, site.address)
            monkeypatch.setattr(connection, "STUCK_S", 0.3)
            await loop.sock_sendall(stuck, GET.format("/api/stream", token).encode())
            await loop.sock_recv(stuck, 1)  # it has its stream, and never reads again
            reading = asyncio.create_task(keep_reading(healthy))
            answers = [(await site.watch(token))[0]]
            while answers[-1] == 429:  # the stuck one has this user's only stream
                await asyncio.sleep(0.05)
                answers.append((await site.watch(token))[0])
        assert answers[-1] == 200
        backend.change(waiting_for="done")
        await reading


async def keep_reading(reader):
    while (await message(reader))["status"]["waiting_for"] != "done":
        pass


async def test_viewers_cannot_take_every_stream_and_a_closed_page_frees_its_own(
    serving, sessions, monkeypatch
):
    monkeypatch.setattr(stream, "MOST_STREAMS", 3)
    monkeypatch.setattr(stream, "MOST_FOR_VIEWERS", 2)
    monkeypatch.setattr(stream, "MOST_FOR_ONE_USER", 1)
    users = ["a viewer", "a viewer", "b viewer", "c viewer", "d operator", "e operator"]
    tokens = [sessions.open(*user.split()) for user in users]
    tasks = asyncio.all_tasks()
    async with serving() as site:
        pages = [await site.watch(token) for token in tokens]
        assert [status for status, _, _ in pages] == [200, 429, 200, 429, 200, 429]
        pages[0][2].close()
        while (await site.watch(tokens[-1]))[0] != 200:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert asyncio.all_tasks() == tasks  # shutdown has ended the three that were open


async def test_a_slow_sender_is_dropped_and_a_stream_is_not(serving, sessions, monkeypatch):
    async with serving() as site:
        _, watching, _ = await site.watch(sessions.open("olga", "operator"))
        monkeypatch.setattr(connection, "REQUEST_S", 0.05)
        half_a_body = "POST /api/login HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"
        for reader, _ in [await site.connect(text) for text in ("", "GET / HT", half_a_body)]:
            assert await dropped(reader)
        assert await message(watching)


async def test_a_crowd_of_connections_pushes_out_its_own_idle_ones(serving, sessions, monkeypatch):
    monkeypatch.setattr(connection, "MOST_CONNECTIONS", 3)
    monkeypatch.setattr(connection, "REQUEST_S", 2 * PATIENCE_S)
    token = sessions.open("olga", "operator")
    async with serving() as site:
        _, watching, _ = await site.watch(token)
        crowd = [await site.connect() for _ in range(3)]
        assert await dropped(crowd[0][0])
        assert (await site.watch(token))[0] == 200
        sessions.close(token)
        assert (await watching.read()).endswith(b"\n\n")  # it ended with its session, uncut
