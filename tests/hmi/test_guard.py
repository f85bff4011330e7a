import socket

import pytest

from cellctl.hmi.security import audit
from cellctl.hmi.security.origins import host_name
from cellctl.model.errors import InputError


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE"])
async def test_an_unknown_route_needs_a_login_too(stranger, method):
    for path in ["/api", "/api/", "/api/nothing", "/api/state/", "/api/me"]:
        assert (await stranger.request(method, path)).status_code == 401


async def test_a_large_body_is_refused_before_it_has_all_been_read(stranger):
    sent = 0

    async def chunks():
        nonlocal sent
        for _ in range(1000):
            sent += 1
            yield b" " * 1024

    response = await stranger.post("/api/login", content=chunks())
    assert response.status_code == 413
    assert response.json() == {"detail": "The request body is over 16384 bytes."}
    assert sent == 17


async def test_a_declared_length_or_headers_over_the_limit_are_refused_unread(stranger):
    async def never():
        raise AssertionError("the body was read")
        yield

    declared = {"Content-Length": "16385"}
    assert (await stranger.post("/api/login", content=never(), headers=declared)).status_code == 413
    assert (await stranger.get("/", headers={"Cookie": "x" * 30_000})).status_code == 200
    assert (await stranger.get("/", headers={"Cookie": "x" * 33_000})).status_code == 431


async def test_it_answers_to_addresses_and_its_own_names_only(stranger):
    ours = ["127.0.0.2:80", "[::1]:8080", "LOCALHOST", "cell7.plant.example.", socket.gethostname()]
    others = ["other.example", "localhost.other.example", "127.0.0.1.example", "a@localhost", ""]
    for host in ours + others:
        response = await stranger.get("/healthz", headers={"Host": host})
        assert response.status_code == (200 if host in ours else 403), host
    assert "--allow-host" in response.json()["detail"]


@pytest.mark.parametrize("text", ["", "*", "https://cell7", "cell7:8080"])
def test_a_host_name_is_only_a_name(text):
    with pytest.raises(InputError, match="is not a host name"):
        host_name(text)


async def test_another_sites_page_cannot_command_even_with_a_token(operator, backend):
    for headers in [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate"},
    ]:
        assert (await operator.post("/api/commands/start", headers=headers)).status_code == 403
    plain = {"Origin": "http://127.0.0.1"}
    response = await operator.post("https://127.0.0.1/api/commands/start", headers=plain)
    assert response.status_code == 403
    assert backend.received == []
    assert [note[:2] for note in backend.notes] == [("start", "olga")] * 6
    own = plain | {"Sec-Fetch-Site": "same-origin"}
    assert (await operator.post("/api/commands/start", headers=own)).status_code == 200


async def test_a_link_on_another_site_opens_the_page_and_nothing_else(stranger):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert (await stranger.get("/", headers=link)).status_code == 200
    assert (await stranger.get("/openapi.json", headers=link)).status_code == 403


async def test_a_flood_of_refusals_is_rationed_counted_and_hides_nobody_else(backend, clock):
    trail = audit.Audit(backend, clock)
    for _ in range(100):
        await trail.forbidden("start", "vic", "127.0.0.1", "No.")
    assert len(backend.notes) == 20
    await trail.forbidden("force", "olga", "127.0.0.1", "No.")
    await trail.done("logout", "vic", "127.0.0.1")
    clock.now_s += 60
    for _ in range(2):
        await trail.forbidden("stop", "vic", "127.0.0.1", "No.")
    assert [note[0] for note in backend.notes[20:]] == ["force", "logout", "stop"]
    assert backend.notes[-1][2] == {"address": "127.0.0.1", "skipped": 80}


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/state", "/nothing"])
async def test_answers_forbid_foreign_content_framing_and_caching(stranger, path):
    headers = (await stranger.get(path)).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Cache-Control"] == "no-store"
