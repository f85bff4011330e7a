import asyncio
import threading
from unittest.mock import Mock

import pytest

from cellctl.hmi.routes import logins
from cellctl.hmi.security import accounts, revocation
from cellctl.hmi.security.accounts import hash_password
from cellctl.hmi.security.guessing import Guesses
from cellctl.model.commands import Role
from cellctl.model.errors import InputError
from cellctl.service.host.background import in_background


@pytest.fixture(autouse=True)
def _olga(backend, cheap_hashes):
    backend.accounts["olga"] = ("operator", hash_password("night shift"))


def log_in(client, name="olga", password="night shift"):
    return client.post("/api/login", json={"name": name, "password": password})


async def test_a_login_gives_a_token_that_works_until_logout(stranger, client_for, backend):
    first, second = [client_for((await log_in(stranger)).json()["token"]) for _ in range(2)]
    me = (await first.get("/api/me")).json()
    assert me == {"name": "olga", "role": "operator", "left_s": 13 * 3600}
    assert (await first.post("/api/logout")).status_code == 200
    assert (await first.get("/api/state")).status_code == 401
    assert (await second.get("/api/state")).status_code == 200
    here = {"address": "127.0.0.1"}
    assert backend.notes == [(name, "olga", here, None) for name in ("login", "login", "logout")]


async def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(stranger, backend):
    wrong = await log_in(stranger, password="day shift")
    unknown = await log_in(stranger, name="admin")
    assert wrong.status_code == unknown.status_code == 401
    assert wrong.json() == unknown.json() == {"detail": "Wrong name or password."}
    assert [note[1] for note in backend.notes] == ["olga", ""]  # "admin" might be a password


async def test_guesses_sent_together_are_slowed_and_the_panel_is_not(
    monkeypatch, clock, backend, request
):
    monkeypatch.setattr(logins, "Guesses", lambda: Guesses(clock))
    client_for = request.getfixturevalue("client_for")
    elsewhere, panel = client_for(address="127.0.0.2"), client_for()
    answers = await asyncio.gather(*(log_in(elsewhere, password="a guess") for _ in range(8)))
    assert sorted(answer.status_code for answer in answers) == [401] * 5 + [429] * 3
    right = await log_in(elsewhere)
    assert (right.status_code, right.headers["Retry-After"]) == (429, "1")
    assert (await log_in(panel)).status_code == 200
    clock.now_s += 1
    assert (await log_in(elsewhere)).status_code == 200


async def test_a_changed_account_ends_its_sessions_and_a_dead_disk_ends_none(
    backend, sessions, stranger, monkeypatch
):
    monkeypatch.setattr(revocation, "RECHECK_S", 0.001)
    password_hash = backend.accounts["olga"][1]
    backend.accounts |= dict.fromkeys(["demoted", "rekeyed"], ("operator", password_hash))
    tokens = {name: (await log_in(stranger, name)).json()["token"] for name in backend.accounts}
    tokens["link"] = sessions.open_link("link", Role.ENGINEER)
    backend.accounts["demoted"] = ("viewer", password_hash)
    backend.accounts["rekeyed"] = ("operator", hash_password("another one"))
    backend.notes.clear()
    failures = [OSError("disk")]

    def account(name):
        if failures:
            raise failures.pop()
        return backend.accounts[name]

    backend.account = account
    async with (
        in_background(revocation.end_changed_sessions(backend, sessions)),
        asyncio.timeout(30),
    ):
        while len(backend.notes) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
    assert {name for name, token in tokens.items() if sessions.use(token)} == {"olga", "link"}
    assert {note[:2] for note in backend.notes} == {("logout", "demoted"), ("logout", "rekeyed")}


@pytest.mark.parametrize("name", ["olga", "nobody"])
async def test_any_name_costs_one_hash(stranger, monkeypatch, name):
    hasher = Mock(wraps=accounts._HASHER)
    monkeypatch.setattr(accounts, "_HASHER", hasher)
    await log_in(stranger, name, "day shift")
    assert len(hasher.method_calls) == 1


async def test_with_no_accounts_it_says_how_to_add_one(stranger, backend):
    assert "user add" not in (await stranger.get("/api/me")).text
    backend.accounts.clear()
    for response in [await log_in(stranger), await stranger.get("/api/me")]:
        assert response.status_code == 401
        assert "cellctl user add" in response.json()["detail"]


async def test_slow_logins_take_turns_and_do_not_delay_a_stop(stranger, operator, backend):
    loop = asyncio.get_running_loop()
    entered, disk = asyncio.Event(), threading.Event()
    asked = []

    def slow_account(name):
        asked.append(name)
        loop.call_soon_threadsafe(entered.set)
        disk.wait(30)
        return backend.accounts[name]

    backend.account = slow_account
    waiting = asyncio.gather(*(log_in(stranger) for _ in range(4)))
    await entered.wait()
    stop = await operator.post("/api/commands/stop")
    under_way = len(asked)
    disk.set()
    assert [response.status_code for response in await waiting] == [200] * 4
    assert (stop.status_code, under_way) == (200, 1)


@pytest.mark.parametrize(
    "body",
    [
        '{"password": "secret"}',
        '{"name": "olga", "password": ["secret"]}',
        '{"name": "olga", "password": "secret\\ud800"}',
        '{"name": "olga", "password": "secret',
    ],
)
async def test_a_malformed_login_is_explained_without_repeating_the_password(stranger, body):
    headers = {"Content-Type": "application/json"}
    response = await stranger.post("/api/login", content=body, headers=headers)
    assert response.status_code == 422
    assert "secret" not in response.text


async def test_a_journal_that_cannot_be_read_refuses_a_login_in_a_sentence(stranger, backend):
    backend.account = Mock(side_effect=InputError("/srv/cell/cellctl.db was overwritten"))
    answer = await log_in(stranger)
    assert (answer.status_code, "/srv" in answer.text) == (503, False)
    assert "accounts cannot be read" in answer.text
