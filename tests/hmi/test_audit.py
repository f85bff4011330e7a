"""What a whole service, with its real engine, leaves in the journal."""

from contextlib import asynccontextmanager

import httpx
import pytest
from pydantic_core import to_jsonable_python

from cellctl.config import load_map
from cellctl.hmi.aside import history as history_answers
from cellctl.hmi.security.accounts import hash_password
from cellctl.hmi.server import bind
from cellctl.journal import Filter
from cellctl.model.commands import Role
from cellctl.proving.worlds import build_world
from cellctl.service.live_world import LiveWorld
from cellctl.service.session import Simulated, running
from cellctl.sim.servers import serve
from tests.cli.cells import two_nest_cell
from tests.support import open_journal


@pytest.fixture
def cellmap(tmp_path):
    return load_map(two_nest_cell(tmp_path))


@asynccontextmanager
async def engineer_at(cellmap, db, **how):
    with bind("127.0.0.1:0") as listener:
        async with running(cellmap, db, listener, **how) as service:
            headers = {"Authorization": f"Bearer {service.sessions.open('erin', Role.ENGINEER)}"}
            options = {"trust_env": False, "verify": False, "timeout": 30}
            async with httpx.AsyncClient(
                base_url=service.url, headers=headers, **options
            ) as client:
                yield client


def trail(db):
    """Each entry's user, action and whether it was refused, oldest first, less the shutdown."""
    entries = to_jsonable_python(history_answers.audit(db, 50, None, Filter()))["audit"]
    return [
        (e["user"], e["action"], bool(e["refusal"]))
        for e in entries[::-1]
        if e["user"] != "service"
    ]


async def test_what_never_reaches_the_engine_is_journaled_too(cellmap, tmp_path, cheap_hashes):
    db, failure = tmp_path / "cell.db", {"kind": "stuck_on", "target": "infeed_prox"}
    with open_journal(db) as journal:
        journal.add_user("vic", "viewer", hash_password("wall panel"))
    async with engineer_at(cellmap, db, simulated=Simulated()) as client:
        assert (await client.get("/api/manual")).json()["moves"]
        for _ in range(2):
            await client.post("/api/failures", json=failure)
        [repair] = [
            a for a in (await client.get("/api/state")).json()["sim_actions"] if a["repair"]
        ]
        await client.post(f"/api/sim/{repair['id']}")
        await client.post("/api/commands/reset", headers={"Cell-Tick": "1"})
        login = await client.post("/api/login", json={"name": "vic", "password": "wall panel"})
        client.headers["Authorization"] = f"Bearer {login.json()['token']}"
        await client.post("/api/commands/reset")
        assert (await client.get("/api/state")).json()["state"] == "stopped"
        await client.post("/api/logout")
    assert trail(db) == [
        ("erin", "inject", False),
        ("erin", "inject", True),
        ("erin", "sim", False),
        ("erin", "reset", True),
        ("vic", "login", False),
        ("vic", "reset", True),
        ("vic", "logout", False),
    ]


async def test_corrections_are_journaled_with_their_arguments_and_refusals(cellmap, tmp_path):
    db, value = tmp_path / "cell.db", {"sizes": [1, 2.5, None], "note": "<b>größe</b>"}
    sent = [
        ("set_memory", {"key": "tool", "value": value}, None),
        ("set_memory", {"key": "spare", "value": None}, None),
        ("forget_memory", {"key": "spare"}, None),
        ("forget_memory", {"key": "toll"}, 'The memory has no key "toll"'),
        ("set_condition", {"part": 99, "condition": "raw"}, "Part 99 is not in the cell"),
    ]
    async with engineer_at(cellmap, db, simulated=Simulated()) as client:
        for name, args, refusal in sent:
            answer = await client.post(f"/api/commands/{name}", json=args)
            assert answer.json().get("detail") == refusal
        assert (await client.get("/api/memory")).json() == {"tool": value}
    entries = to_jsonable_python(history_answers.audit(db, 50, None, Filter()))["audit"][::-1]
    assert [(e["action"], e["args"], e["refusal"]) for e in entries if e["user"] == "erin"] == sent


async def test_a_shadow_of_a_robot_cell_bars_manual_mode_and_journals_that(cellmap, tmp_path):
    db = tmp_path / "cell.db"
    async with (
        serve(cellmap, LiveWorld(build_world(cellmap)), free_ports=True) as wired,
        engineer_at(wired, db, read_only=True) as client,
    ):
        refusal = (await client.post("/api/commands/mode", json={"mode": "manual"})).json()[
            "detail"
        ]
        assert refusal.startswith("Watching only")
        manual = (await client.get("/api/manual")).json()
        assert {control["refusal"] for control in manual["modes"] + manual["moves"]} == {refusal}
    assert trail(db) == [("erin", "mode", True)]


async def test_a_hook_that_fails_at_an_injection_is_reported_as_the_hook(cellmap):
    world = build_world(cellmap)
    world.on("left_prox", lambda _: 1 / 0)
    live = LiveWorld(world)
    live.inject("stray_part", "fixture.left")
    assert "the simulated cell failed: ZeroDivisionError" in str(live.failed.exception())
