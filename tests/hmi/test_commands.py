import json

from cellctl.config import parse_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.hmi.routes.simulator import _LABELS
from cellctl.hmi.ticks import Ticks
from cellctl.model.settings.simulation import FailureKind


async def test_manual_commands_reach_the_cell_with_their_types_intact(engineer, backend):
    for name, args in [
        ("dry", {"on": False}),
        ("step", {}),
        ("run_cycle", {"hold": 3}),
        ("set_output", {"output": "lamp", "value": False}),
        ("set_output", {"output": "speed", "value": 1}),
        ("move", {"pose": "home", "gripper": "jaws"}),
        ("grip", {"place": "jaws"}),
        ("release", {"place": "jaws"}),
        ("force", {"signal": "air_bar", "value": 5.5, "minutes": 60}),
        ("unforce", {}),
        ("unforce", {"signal": "air_bar"}),
    ]:
        await engineer.post(f"/api/commands/{name}", json=args)
        assert repr(backend.received.pop()) == repr((name, "erin", args))  # as 1 == True


async def test_shelving_and_comments_name_their_fault_even_a_closed_one(operator, backend):
    sent = {"shelve": {"minutes": 480}, "unshelve": {}, "comment": {"comment": "<b>swarf</b>"}}
    for name, args in sent.items():
        await operator.post(f"/api/faults/2/{name}", json=args)
    assert backend.received == [(name, "olga", {"fault": 2, **a}) for name, a in sent.items()]


async def test_a_bad_argument_is_named_and_never_reaches_the_cell(engineer, backend):
    values = ["x" * 1001, "\ud800", None, float("nan"), float("inf"), 10**400]
    for path, key, args in [
        *[("commands/set_output", "value", {"output": "lamp", "value": v}) for v in values],
        *[
            ("commands/force", "minutes", {"signal": "a", "value": 1, "minutes": m})
            for m in (0, 61)
        ],
        ("commands/mode", "mode", {"mode": "auto"}),
        ("commands/dry", "on", {"on": 1}),
        ("commands/unforce", "singal", {"singal": "a"}),
        ("faults/7/shelve", "minutes", {"minutes": 481}),
        ("faults/7/comment", "comment", {"comment": ""}),
        (f"faults/{2**63}/comment", "fault_id", {"comment": "x"}),
    ]:
        headers = {"Content-Type": "application/json"}
        response = await engineer.post(f"/api/{path}", content=json.dumps(args), headers=headers)
        assert response.status_code == 422, args
        assert f'"{key}"' in response.json()["detail"]
    assert backend.received == []


def test_a_tick_is_fresh_for_three_seconds_and_in_its_own_run_only(clock):
    ticks = Ticks(clock)
    tick = str(ticks.now())
    assert not Ticks(clock).is_fresh(tick)
    assert not ticks.is_fresh(str(ticks.now() + 1))
    clock.now_s = 3
    assert ticks.is_fresh(tick)
    clock.now_s = 3.01
    assert not ticks.is_fresh(tick)


async def test_a_late_command_never_acts_unless_it_stops_the_cell(operator, backend):
    backend.change(mode="simulated")
    tick = (await operator.get("/api/state")).headers["Cell-Tick"]
    assert (await operator.post("/api/commands/reset", headers={"Cell-Tick": tick})).is_success
    for late in (str(int(tick) - 3001), "null"):
        backend.received, backend.notes = [], []
        for path in ("commands/start", "faults/7/ack", "sim/seat"):
            response = await operator.post(f"/api/{path}", headers={"Cell-Tick": late})
            assert response.status_code == 409
        for name in ("hold", "stop", "abort"):
            await operator.post(f"/api/commands/{name}", headers={"Cell-Tick": late})
        assert [name for name, _, _ in backend.received] == ["hold", "stop", "abort"]
        assert [note[0] for note in backend.notes] == ["start", "acknowledge", "sim"]
        assert all("out of date" in note[3] for note in backend.notes)


async def test_a_failure_is_offered_injected_and_audited(engineer, backend):
    backend.change(mode="simulated")
    assert set(_LABELS) == set(FailureKind)
    [failure] = (await engineer.get("/api/failures")).json()
    assert failure["targets"] == [{"name": "left", "label": "left nest"}]
    args = {"kind": failure["kind"], "target": "left"}
    misspelt = await engineer.post("/api/failures", json=args | {"target": "lefft"})
    assert misspelt.status_code == 404
    assert 'did you mean "left"?' in misspelt.json()["detail"]
    assert (await engineer.post("/api/failures", json=args)).is_success
    assert backend.received == [("part_missing", "left")]
    assert backend.notes == [("inject", "erin", args, None)]


async def test_the_layout_describes_the_lathe_cell_and_names_no_host(viewer, backend):
    backend.map = parse_map(EXAMPLES["tending"].map_text(None), EXAMPLES["tending"].io_map)
    response = await viewer.get("/api/map")
    layout = response.json()
    [chuck] = [station for station in layout["stations"] if station["machine"]]
    assert (chuck["nests"][0]["name"], chuck["nests"][0]["pick"]) == ("chuck", "chuck_at")
    assert layout["machines"] == [
        {"name": "lathe", "label": "lathe", "operation": "lathe", "nests": ["chuck"]}
        | {"inside": ["chuck_at", "chuck_front"], "outside": "lathe_door"}
        | {"door": True, "robot_clear": True}
    ]
    signals = {signal["name"]: signal for signal in layout["signals"]}
    flags = [
        [signals[n][k] for k in ("output", "bit", "handshake")]
        for n in ("infeed_prox", "robot.job")
    ]
    assert flags == [[False, True, False], [True, False, True]]
    assert "127.0.0.1" not in response.text
