"""The robot, the heartbeat, grippers and stations."""

import pytest

from cellctl.model.equipment import Gripper, Heartbeat, Pose
from tests.config.maps import CELL, assert_one_problem, edit, parse, problems


def test_the_robot_gets_fifteen_registers_in_a_row():
    signals = parse(edit('"holding:100"', "40101")).signals
    registers = [signal for name, signal in signals.items() if name.startswith("robot.")]
    names = "job pose tool x y z angle speed number run version echo result status at"
    assert [signal.label for signal in registers] == [f"robot {name}" for name in names.split()]
    assert [signal.address for signal in registers] == [f"holding:{n}" for n in range(100, 115)]
    assert [signal.is_output for signal in registers] == [True] * 10 + [False] * 5
    assert {(signal.device, signal.type) for signal in registers} == {("arm", "int16")}


def test_only_run_changes_on_a_stop_or_hold():
    levels = {
        name: (signal.on_stop, signal.on_hold)
        for name, signal in parse(CELL).signals.items()
        if name.startswith("robot.") and (signal.on_stop, signal.on_hold) != (None, None)
    }
    assert levels == {"robot.run": (0, 0)}


def test_nests_and_clamps_are_named_and_labelled_after_their_station():
    cellmap = parse(CELL)
    assert {name: list(station.nests) for name, station in cellmap.stations.items()} == {
        "in_feed": ["in_feed"],
        "fixture": ["left", "2"],
    }
    assert {name: thing.label for name, thing in (cellmap.nests | cellmap.jaws).items()} == {
        "in_feed": "in feed",
        "fixture.left": "fixture left",
        "fixture.2": "fixture 2",
        "fixture.left.clamp": "fixture left clamp",
        "hand": "hand",
    }


def test_the_retreat_is_the_approach_unless_given():
    nests = parse(CELL).nests
    assert nests["fixture.left"].poses == (
        Pose("above", 20),
        Pose("left_at", 21),
        Pose("above", 20),
    )
    assert nests["fixture.2"].retreat == Pose("in_above", 10)


def test_a_station_passes_its_flow_to_every_nest():
    text = edit("    nests:", "    parts_leave: on\n    nests:")
    nests = parse(edit("2: {", "2: {parts_arrive: true, ", text)).nests.values()
    flows = [(nest.parts_arrive, nest.parts_leave) for nest in nests]
    assert flows == [(False, False), (False, True), (True, True)]
    assert_one_problem(edit("2: {", "2: {parts_leave: false, ", text), "2: {", "for all nests")


def test_a_gripper_and_a_heartbeat_have_defaults():
    cellmap = parse(CELL)
    assert cellmap.heartbeat == Heartbeat(outputs=("beat",), period_ms=100, timeout_ms=1000)
    assert cellmap.grippers["hand"] == Gripper(
        name="hand",
        label="hand",
        close="grip",
        opened="grip_open",
        closed="grip_shut",
        overtravel="grip_over",
        tool=1,
        travel_ms=1000,
        dwell_ms=100,
    )


GRIP = 'arm, address: "coil:0", on_stop: keep'
BEAT = '"holding:99", on_stop: keep'


@pytest.mark.parametrize(
    ("old", "new", "at", "says"),
    [
        ("holding:100", "input:100", "registers", "read-only"),
        ("holding:100", "coil:100", "registers", "whole register"),
        ("holding:100", "holding:100.1", "registers", "whole register"),
        ("holding:100", "holding:65522", "registers", "last Modbus offset"),
        ("holding:99", "holding:114", "  beat:", "overlaps the robot's registers"),
        (BEAT, BEAT + ", type: int32", "  beat:", "overlaps the robot's registers"),
        ("  device: arm\n", "  device: ram\n", "device: ram", 'did you mean "arm"'),
        ("in_at: 11", "in_at: 10", "in_at: 10", '"in_above" has already'),
        ("in_at: 11", "in_at: 0", "in_at: 0", "equal to 1"),
        ("in_at: 11", "in_at: 32768", "in_at: 3", "32767"),
        ("heartbeat: {outputs: [beat]}\n", "", "robot:", 'no "heartbeat"'),
        ("[beat]", "[]", "heartbeat", "at least one output"),
        ("[beat]", "beat", "heartbeat", "[brackets]"),
        ("[beat]", "[beat, beat]", "heartbeat", "already"),
        ("[beat]", "[door]", "heartbeat", "is an input"),
        ("[beat]", "[robot.run]", "heartbeat", 'names output "robot.run"'),
        ("[beat]", "[grip]", "heartbeat", 'already "close" of gripper "hand"'),
        ("[beat]", "[beat], timeout_ms: 299", "heartbeat", "at least 300"),
        (BEAT, BEAT + ", on_hold: 0", "heartbeat", "on_hold: keep"),
        (BEAT, BEAT + ", scale: 2", "heartbeat", "unscaled integer"),
        (BEAT, '"holding:0", on_stop: keep, type: float32', "heartbeat", "unscaled integer"),
        (GRIP, GRIP.replace("keep", "off"), "hand", "on_stop: keep"),
        (GRIP, GRIP + ", on_hold: on", "hand", "on_hold: keep"),
        (GRIP, GRIP.replace("coil", "holding"), "hand", "needs a bool"),
        ("close: grip,", "close: grip, open: grip,", "hand", "already"),
        ("close: grip,", "close: grip, open: lamp,", "hand", "on_stop: keep"),
        ("close: grip,", "close: grip, tool: 100,", "hand", "99"),
        ("close: vice,", "close: lamp,", "clamp", "on_stop: keep"),
        ("close: vice,", "close: grip,", "clamp", 'already "close" of gripper "hand"'),
        (", overtravel: grip_over", "", "hand", "a part from air"),
        ("overtravel: grip_over", "overtravle: grip_over", "hand", 'did you mean "overtravel"'),
        ("overtravel: grip_over", "overtravel: ", "hand", "no value"),
        ("overtravel: grip_over", "finger: grip_shut", "hand", 'already "closed"'),
        ("opened: grip_open", "opened: air", "hand", "needs a bool"),
        ("opened: grip_open", "opened: lamp", "hand", "is an output"),
        (
            'arm, address: "discrete:1"',
            'arm, address: "coil:0"',
            "hand",
            'reads back output "grip"',
        ),
        ("present: right_prox", "present: left_prox", "2: {", 'already "present" of nest "left"'),
        ("2: {", "2: {seated: vice_shut, ", "2: {", 'already "closed" of the clamp'),
        ('plc, address: "discrete:2"', "plc, address: 10002", "2: {", 'address of "left_prox"'),
        ("pick: right_at", "pick: left_at", "2: {", "its own pose"),
        ("retreat: in_above", "retreat: in_at", "2: {", 'station "in_feed" picks there'),
        ("approach: in_above", "approach: in_at", "in_feed", "picks there"),
        ("pick: in_at", "pick: in_att", "in_feed", 'did you mean "in_at"'),
        ("  in_feed:", "  hand:", "hand: {present", "name of the gripper"),
        ("    nests:", "    present: door\n    nests:", "present: door", "in each nest"),
        ("stations:\n", "stations:\n  rack: {nests: {}}\n", "rack", "at least one nest"),
    ],
)
def test_unsafe_or_senseless_equipment_is_refused(old, new, at, says):
    assert_one_problem(edit(old, new), at, says)


def test_the_last_place_for_the_registers_and_the_shortest_timeout_are_allowed():
    parse(edit("holding:100", "holding:65521", edit("[beat]", "[beat], timeout_ms: 300")))


def test_each_gripper_has_its_own_tool():
    second = (
        "grippers:\n  spare: {close: vice, opened: vice_open, closed: vice_shut, finger: door}\n"
    )
    text = edit("grippers:\n", second, edit("        clamp:", "        # clamp:"))
    assert_one_problem(text, "hand", 'has tool 1, as gripper "spare" does')
    assert parse(edit("finger: door", "finger: door, tool: 2", text)).grippers["spare"].tool == 2


def test_a_missing_robot_is_one_problem_and_not_one_for_each_pose():
    text = CELL[: CELL.index("robot:")] + CELL[CELL.index("grippers:") :]
    assert problems(text) == [
        (23, 'the map has grippers and stations, which need a "robot" section')
    ]


def test_a_manual_interlock_cannot_be_for_an_input():
    text = CELL + "manual_interlocks: {door: {on_if: {in_prox: on}}}"
    assert_one_problem(text, "manual_interlocks", '"door" is for an input; only an output')
