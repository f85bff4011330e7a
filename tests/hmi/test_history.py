"""The history routes, over a real journal and the real reader."""

from datetime import UTC, datetime

import pytest

from cellctl.hmi.aside import history as history_answers
from cellctl.journal import Run
from cellctl.service.helpers.reader import Reader
from tests.support import Rig, open_journal, transfer


@pytest.fixture
async def logged(backend, tmp_path):
    """Cycle 1 meets a jam and completes, and cycle 2 is still running."""
    rig = Rig(transfer("fixture.left", "fixture.right")).started("fixture.left")
    rig.world.inject("jam", "gripper")
    fault = rig.run_to_fault()
    rig.command("acknowledge", fault=fault.id, comment="<b>air</b>")
    rig.attend(1)
    rig.run_for(1)
    rig.write_journal(tmp_path / "cell.db")
    async with Reader() as reader:
        backend.journal_path, backend.run_aside = lambda: tmp_path / "cell.db", reader.run
        yield fault


async def test_history_is_paged_and_leads_from_a_fault_to_its_cycle(logged, client_for, sessions):
    client = client_for(sessions.open("ed", "engineer"))

    async def get(path):
        return (await client.get(f"/api/{path}")).json()

    page = await get("cycles?limit=1")
    assert [(each["id"], each["outcome"]) for each in page["cycles"]] == [(2, None)]
    page = await get(f"cycles?limit=1&before={page['older']}")
    assert ([each["id"] for each in page["cycles"]], page["older"]) == ([1], None)

    fault = await get(f"faults/{logged.id}")
    assert (fault["code"], fault["cycle"], fault["first_out"]) == (logged.code, 1, True)
    assert [said["text"] for said in fault["comments"]] == ["<b>air</b>"]
    assert (await get("faults"))["faults"][-1]["comments"] == fault["comments"]

    cycle = await get(f"cycles/1?fault={logged.id}")
    assert (cycle["previous"], cycle["next"], cycle["notes"]) == (None, 2, [])
    assert cycle["faults"][0]["at_us"] == cycle["holds"][0]["from_us"]
    drawn = {"at_us", "state", "places", "robot", "faults", "units", "recipe"}
    assert set(cycle["keyframes"][0]) == drawn
    traces = {trace["name"]: trace["changes"] for trace in cycle["traces"]}
    assert [value for _, value, _ in traces["left_px"]] == [True, False]

    actions = [each["action"] for each in (await get("audit"))["audit"]]
    assert actions[-4:] == ["event:fault_acknowledged", "start", "reset", "part_here"]

    for kind in ("fault", "cycle"):
        missing = await client.get(f"/api/{kind}s/99")
        assert (missing.status_code, missing.json()["detail"]) == (
            404,
            f"The journal has no {kind} 99.",
        )


def test_a_fault_is_reached_without_reading_the_long_hold_after_it(tmp_path, monkeypatch):
    monkeypatch.setattr(history_answers, "STEPS_AFTER_A_FAULT", 50)
    rig = Rig().started()
    for device in ("arm", "plc"):
        rig.world.inject("link_lost", device)
        rig.run_to_fault()
        for n in range(50):
            rig.world.set("a", n % 2 == 0)
            rig.run_for(0.02)
    with open_journal(tmp_path / "cell.db") as journal:
        journal.claim("test", "simulated")
        journal.begin_run(Run("0", "io_map.yaml", rig._map.text, None, None))
        for first in range(0, len(rig._steps), 10):
            journal.write([(step, datetime.now(UTC)) for step in rig._steps[first : first + 10]])
        early, late = (history_answers.cycle(journal.path, 1, fault) for fault in (1, 2))
    assert [fault["id"] for fault in early["faults"]] == [1]
    assert "left out" in early["notes"][0]
    assert ([fault["id"] for fault in late["faults"]], late["notes"]) == ([1, 2], [])


@pytest.mark.parametrize(
    "path", ["faults?limit=0", "cycles?limit=201", "cycles?before=x", f"cycles/{10**30}"]
)
async def test_a_bad_page_is_refused_before_anything_is_read(viewer, path):
    assert (await viewer.get(f"/api/{path}")).status_code == 422


async def test_a_busy_reader_is_explained(viewer, backend):
    async def busy(*_):
        raise TimeoutError("Too busy.")

    backend.journal_path, backend.run_aside = lambda: None, busy
    answer = await viewer.get("/api/cycles")
    assert (answer.status_code, answer.json()) == (503, {"detail": "Too busy."})
