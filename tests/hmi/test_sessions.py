import pytest

from cellctl.hmi.security.sessions import MOST_SESSIONS, Sessions, User
from cellctl.model.commands import Role

HOUR = 3600


@pytest.mark.parametrize(("role", "hours"), [("viewer", 720), ("operator", 13), ("engineer", 4)])
def test_no_use_extends_a_session_past_its_life(sessions, clock, role, hours):
    token = sessions.open("sam", role)
    for clock.now_s in [*range(0, hours * HOUR, HOUR // 2), hours * HOUR - 1]:
        assert sessions.use(token, acting=True) == User("sam", Role(role))
    assert sessions.left_s(token) == 1
    clock.now_s += 1
    assert sessions.use(token, acting=True) is None


@pytest.mark.parametrize(("role", "hours"), [("viewer", 12), ("operator", 2), ("engineer", 1)])
def test_an_unused_session_ends(sessions, clock, role, hours):
    first, second = sessions.open("sam", role), sessions.open("sam", role)
    clock.now_s = hours * HOUR - 1
    assert sessions.use(first)
    clock.now_s += 1
    assert sessions.use(second) is None


async def test_watching_keeps_an_operator_in_and_an_engineer_must_act(operator, engineer, clock):
    clock.now_s = 0.75 * HOUR
    assert (await engineer.get("/api/me")).json()["left_s"] == 0.25 * HOUR
    await engineer.post("/api/commands/hold")
    clock.now_s = 1.5 * HOUR
    assert (await engineer.get("/api/me")).json()["left_s"] == 0.25 * HOUR
    assert (await operator.get("/api/state")).status_code == 200
    clock.now_s = 2.25 * HOUR
    assert (await engineer.get("/api/state")).status_code == 401
    assert (await operator.get("/api/me")).json()["left_s"] == 10.75 * HOUR


def test_a_link_to_a_simulated_cell_outlasts_a_weekend(sessions, clock):
    token = sessions.open_link("you", Role.ENGINEER)
    clock.now_s = 72 * HOUR
    assert sessions.use(token)


def test_many_logins_push_out_only_the_same_users_oldest():
    sessions = Sessions()
    panel = sessions.open("olga", "operator")
    tokens = []
    for _ in range(MOST_SESSIONS):
        tokens.append(sessions.open("script", "viewer"))
    assert sessions.use(panel)
    assert sessions.use(tokens[0]) is None
    assert all(sessions.use(token) for token in tokens[1:])
