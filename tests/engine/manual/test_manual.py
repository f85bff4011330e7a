"""Manual mode: single actions, single step, dry cycles and forces."""

import random

import pytest

from cellctl.checks import on
from cellctl.config import load_program
from cellctl.examples.catalogue import EXAMPLES
from tests.sequences.cells import EVIDENCE, cell_with
from tests.support import TENDING, Rig, cell_map, once, transfer

INTERLOCKED = cell_map(("heartbeat:", "manual_interlocks: {x: {on_if: {a: on}}}\nheartbeat:"))


def manual(rig):
    assert rig.command("mode", mode="manual") is None
    return rig


def example(path):
    cellmap = cell_map(path=path)
    return manual(Rig(load_program(cellmap).function, cellmap))


def do(rig, command, **args):
    """Give a command, and let the cell come to rest. Return the refusal, if any."""
    refusal = rig.command(command, **args)
    rig.run_until(lambda: not rig._scanner.engine.running, limit_s=200)
    rig.run_for(0.1)
    return refusal


def step(rig, command="step"):
    return do(rig, command, **({"hold": rig.status.hold} if rig.status.hold else {}))


def outcomes(rig):
    return [event["outcome"] for event in rig.events("cycle_ended")]


def carrying_a_part():
    """Return a cell in Manual mode whose gripper has the infeed's part, above the infeed."""
    rig = manual(Rig(transfer("infeed", "outfeed")))
    while rig.status.next_action != "move to out_up":
        assert step(rig) is None
    assert rig.command("stop") is None
    return rig


def emptied(rig):
    """Stop every feeder and take its part away."""
    for name, nest in rig._map.nests.items():
        if nest.parts_arrive:
            assert rig.world.act(f"starve-{name}")
            rig.world.take_part(name)
            rig.run_for(0.2)
            assert rig.command("part_removed", place=name) is None
    return rig


@pytest.mark.parametrize(
    ("command", "args"),
    [
        ("set_output", {"output": "x", "value": True}),
        ("move", {"pose": "perch"}),
        ("grip", {"place": "gripper"}),
        ("release", {"place": "gripper"}),
        ("step", {}),
        ("run_cycle", {}),
        ("dry", {"on": True}),
        ("force", {"signal": "a", "value": True, "minutes": 5}),
    ],
)
def test_nothing_is_done_by_hand_in_production_mode(command, args):
    rig = Rig()
    assert rig.command(command, **args) == "Switch to Manual mode first"
    assert [write for step in rig._steps for write in step.writes] == []


def test_the_mode_does_not_change_under_a_running_or_held_cell():
    rig = Rig().started()
    assert rig.command("mode", mode="manual") == "Stop the cell first"
    rig.command("hold")
    assert rig.command("mode", mode="manual") == "Stop the cell first"


def test_start_and_resume_are_refused_in_manual_mode():
    rig = manual(Rig(transfer("infeed", "outfeed")))
    rig.command("reset")
    assert "needs Production mode" in rig.command("start")
    step(rig)
    assert "needs Production mode" in rig.command("unhold")


def test_an_output_stays_as_set_through_other_actions_until_a_stop():
    rig = manual(Rig())
    assert do(rig, "set_output", output="belt", value=True) is None
    assert do(rig, "set_output", output="rpm", value=120) is None
    assert do(rig, "move", pose="perch") is None
    assert (rig.world.get("belt"), rig.world.get("rpm"), rig.state) == (True, 120, "idle")
    do(rig, "stop")
    assert (rig.world.get("belt"), rig.world.get("rpm")) == (False, 0)
    assert rig.replay() == [None] * 3


def test_leaving_manual_mode_undoes_what_was_set():
    rig = manual(Rig())
    do(rig, "set_output", output="x", value=True)
    assert do(rig, "mode", mode="production") is None
    assert (rig.world.get("x"), rig.state) == (False, "stopped")


def test_a_fault_in_an_idle_cell_undoes_what_was_set():
    rig = manual(Rig())
    do(rig, "set_output", output="belt", value=True)
    rig.world.inject("link_lost", "arm")
    rig.run_for(2)
    assert (rig.world.get("belt"), rig.state) == (False, "stopped")


@pytest.mark.parametrize(
    ("output", "value", "reason"),
    [
        ("grip", False, "works the gripper"),
        ("robot.run", 1, "belongs to the robot handshake"),
        ("beat", 1, "is the heartbeat"),
        ("a", True, "is an input"),
        ("x", 3, "takes True or False"),
        ("rpm", 1e9, "takes -16384"),
        ("y", True, 'no output "y"'),
    ],
)
def test_an_output_that_cannot_be_set_says_why(output, value, reason):
    assert reason in do(manual(Rig()), "set_output", output=output, value=value)


def test_an_interlock_refuses_with_its_sensor_and_keeps_watching():
    rig = manual(Rig(cellmap=INTERLOCKED))
    refusal = do(rig, "set_output", output="x", value=True)
    assert refusal.startswith("The interlock for x ON is not made (A, plc discrete:0: expected ON")
    assert rig.writes("x") == [False]
    rig.world.set("a", True)
    assert do(rig, "set_output", output="x", value=True) is None
    rig.world.set("a", False)
    rig.run_for(0.1)
    assert (rig.codes, rig.world.get("x")) == (["interlock"], False)


def test_a_manual_move_is_slow_and_leaves_the_robot_held():
    rig = manual(Rig())
    assert do(rig, "move", pose="perch") is None
    assert (rig.world.visited, rig.writes("robot.speed")) == (["perch"], [25])
    assert rig.world.get("robot.run") == 0


def test_a_nest_is_entered_and_left_only_along_its_axis():
    rig = manual(Rig())
    assert do(rig, "move", pose="in_at") == "Move to in_up first"
    do(rig, "move", pose="in_up")
    assert do(rig, "move", pose="in_at") is None
    assert do(rig, "move", pose="home") == "The tool is in the infeed: move it to in_up first"
    assert "hands a part over" in do(rig, "grip", place="gripper")
    assert "move it away first" in do(rig, "set_output", output="x", value=True)
    assert do(rig, "move", pose="in_up") is None
    assert (rig.world.visited, rig.world.damage) == (["in_up", "in_at", "in_up"], [])


def test_shut_jaws_do_not_go_into_a_nest():
    rig = manual(Rig())
    assert do(rig, "grip", place="gripper") is None
    do(rig, "move", pose="in_up")
    assert do(rig, "move", pose="in_at").startswith("The gripper is not open")
    assert do(rig, "release", place="gripper") is None
    assert do(rig, "move", pose="in_at") is None


def test_a_carried_part_is_neither_dropped_nor_driven_into_another():
    rig = carrying_a_part()
    assert do(rig, "release", place="gripper") == "Opening the gripper would drop part 1"
    do(rig, "move", pose="home")
    rig.run_for(1)
    do(rig, "move", pose="in_up")
    assert do(rig, "move", pose="in_at") == "Part 1 would hit part 2 in the infeed"
    for pose in ("left_up", "left_at", "left_up"):  # an empty nest may be tried for fit
        assert do(rig, "move", pose=pose) is None
    assert (rig.world.damage, rig.world.has_part("gripper"), rig.codes) == ([], True, [])


def test_a_manual_move_watches_the_part():
    rig = carrying_a_part()
    rig.world.inject("drop", "gripper")
    do(rig, "move", pose="home")
    assert (rig.codes, rig.state, rig.world.robot_moving) == (["part_dropped"], "held", False)


def test_a_machine_is_reached_by_its_door_and_only_when_that_is_open():
    rig = example(TENDING)
    to_chuck = {"pose": "chuck_front", "gripper": "raw"}
    assert do(rig, "move", **to_chuck) == "The way into and out of the lathe is by lathe_door"
    do(rig, "move", pose="lathe_door")
    assert "LS300 door open" in do(rig, "move", **to_chuck)
    do(rig, "set_output", output="open_door", value=True)
    rig.run_for(2)
    assert do(rig, "move", **to_chuck) is None
    assert "door stays open" in do(rig, "set_output", output="open_door", value=False)
    assert do(rig, "move", pose="home") == "The way into and out of the lathe is by lathe_door"
    assert rig.world.damage == []


def test_a_nest_behind_a_reject_via_is_reached_by_that_pose():
    behind = ("    pick: outfeed_at\n", "    pick: outfeed_at\n    reject_via: [home]\n")
    rig = manual(Rig(cellmap=cell_map(behind, path=TENDING)))
    do(rig, "move", pose="infeed_above", gripper="raw")
    refusal = do(rig, "move", pose="outfeed_above", gripper="raw")
    assert refusal == "The way to and from outfeed_above is by home"


def test_every_button_is_refused_exactly_when_it_says_so():
    offered = carrying_a_part()._scanner.manual()
    assert len(offered.moves) == 12
    for control in (*offered.moves, *offered.jaws, *offered.modes, *offered.outputs["x"]):
        refusal = carrying_a_part().command(control.command, **control.args)
        assert (refusal is None) == (control.refusal is None), control


def test_each_step_does_the_one_action_that_was_announced():
    rig = manual(Rig(transfer("infeed", "outfeed")))
    seen = []
    while step(rig) is None and rig.status.next_action:
        seen.append((rig.status.next_action, len(rig.world.visited)))
    assert seen == [
        ("move to in_up", 0),
        ("move to in_at", 1),
        ("close the gripper", 2),
        ("move to in_up", 2),
        ("move to out_up", 3),
        ("move to out_at", 4),
        ("open the gripper", 5),
        ("move to out_up", 5),
    ]
    assert (rig.state, outcomes(rig), rig.codes, rig.replay()) == ("idle", ["manual"], [], [None])


def test_a_second_tap_on_step_does_not_take_a_second_step():
    rig = manual(Rig(transfer("infeed", "outfeed")))
    step(rig)
    hold = rig.status.hold
    assert do(rig, "step", hold=hold) is None
    assert "moved on since" in do(rig, "step", hold=hold)
    assert "moved on since" in do(rig, "step")
    assert rig.world.visited == ["in_up"]


def test_step_proves_again_the_ensure_that_led_up_to_the_action():
    async def main(cell):
        await cell.ensure(on("a"))
        await cell.set("x", True)

    rig = manual(Rig(once(main)))
    rig.world.set("a", True)
    step(rig)
    rig.world.set("a", False)
    assert "A, plc discrete:0: expected ON" in step(rig)
    assert True not in rig.writes("x")
    rig.world.set("a", True)
    assert step(rig) is None
    assert True in rig.writes("x")


@pytest.mark.parametrize("name", ["two-nest", "tending"])
def test_an_example_can_be_stepped_through_whole_cycles(name):
    rig = example(EXAMPLES[name].io_map)
    while len(outcomes(rig)) < 3:
        assert step(rig) is None
    assert (rig.codes, rig.world.damage, rig.replay()) == ([], [], [None] * 3)


@pytest.mark.parametrize("name", ["two-nest", "gantry", "tending"])
def test_dry_cycles_make_the_moves_of_real_ones_and_leave_no_trace_in_the_ledger(name):
    real, dry = example(EXAMPLES[name].io_map), emptied(example(EXAMPLES[name].io_map))
    assert do(dry, "dry", on=True) is None
    before = [dry.events(kind) for kind in ("custody", "memory", "proof")]
    for rig in (real, dry) * 4:
        assert step(rig, "run_cycle") is None
    assert (dry.world.visited, dry.codes, dry.world.damage) == (real.world.visited, [], [])
    assert [dry.events(kind) for kind in ("custody", "memory", "proof")] == before
    assert (outcomes(dry), dry.replay(), dry.status.delivered) == (["dry"] * 4, [None] * 4, 0)
    assert do(dry, "mode", mode="production") is None
    assert [place.part for place in dry.status.places if place.part] == []
    assert dry._scanner.engine.memory() == {}


def test_a_dry_cycle_passes_a_part_through_a_clamp():
    async def main(cell):
        await transfer("infeed", "vise")(cell)
        del cell.memory["ran"]
        await transfer("vise", "outfeed")(cell)

    rig = emptied(manual(Rig(main)))
    do(rig, "dry", on=True)
    step(rig, "run_cycle")
    assert (outcomes(rig), rig.codes, rig.writes("clamp")) == (["dry"], [], [True, False])


@pytest.mark.parametrize("evidence", EVIDENCE)
def test_a_dry_cycle_works_with_every_kind_of_grip_evidence(evidence):
    rig = emptied(manual(Rig(transfer("infeed", "outfeed"), cell_with(evidence))))
    do(rig, "dry", on=True)
    step(rig, "run_cycle")
    assert (outcomes(rig), rig.codes) == (["dry"], [])


def test_a_dry_cycle_needs_an_empty_cell():
    rig = manual(Rig())
    assert do(rig, "dry", on=True) == "A dry cycle needs an empty cell, and part 1 is in the infeed"
    emptied(rig).world.put_part("fixture.left")
    assert "Unexpected part at left nest" in do(rig, "dry", on=True)


def test_a_real_part_holds_a_dry_cycle_even_under_an_imaginary_one():
    rig = emptied(manual(Rig(transfer("infeed", "outfeed"))))
    do(rig, "dry", on=True)
    rig.command("run_cycle")
    rig.run_to_motion()
    rig.world.put_part("infeed")
    assert (rig.run_to_fault().message, rig.state) == ("Unexpected part at infeed", "held")


def test_jaws_that_do_not_move_trap_a_dry_cycle():
    rig = emptied(manual(Rig(transfer("infeed", "outfeed"))))
    do(rig, "dry", on=True)
    rig.world.inject("jam", "gripper")
    step(rig, "run_cycle")
    assert rig.codes == ["jaws_stuck"]


def test_a_force_is_shown_audited_and_blocks_production_until_it_expires():
    rig = manual(Rig())
    assert do(rig, "force", signal="a", value=True, minutes=2) is None
    [force], signal = rig.status.forces, rig.status.signals["a"]
    assert (force.value, force.actual, force.user, force.left_s) == (True, False, "bench", 120)
    assert (signal.value, signal.forced) == (True, True)
    assert rig.command("mode", mode="production") == "Remove the force on A first"
    rig.run_for(120)
    assert (rig.status.forces, rig.status.signals["a"].value) == ([], False)
    assert rig.events("forced") == [{"signal": "a", "value": True, "user": "bench", "minutes": 2}]
    assert rig.events("unforced") == [{"signal": "a", "user": ""}]
    assert rig.command("mode", mode="production") is None


def test_a_program_runs_slowly_on_a_force_and_is_held_when_it_ends():
    async def main(cell):
        await cell.ensure(on("a"))
        await cell.move("perch")
        await cell.dwell(600_000)

    rig = manual(Rig(main))
    do(rig, "force", signal="a", value=True, minutes=1)
    step(rig, "run_cycle")
    assert (rig.writes("robot.speed"), rig.codes, rig.state) == ([25], ["force_ended"], "held")
    assert rig.replay() == [None]


def test_a_force_does_not_hide_a_dead_link():
    rig = manual(Rig())
    do(rig, "force", signal="a", value=True, minutes=5)
    rig.world.inject("link_lost", "plc")
    rig.run_for(2)
    assert rig.status.signals["a"].value is None


@pytest.mark.parametrize(
    ("signal", "value", "minutes", "reason"),
    [
        ("x", True, 5, "only a sensor can"),
        ("robot.at", 1, 5, "only a sensor can"),
        ("a", 1.5, 5, "takes True or False"),
        ("bar", True, 5, "takes a number"),
        ("a", True, 61, "less than or equal to 60"),
        ("a", True, 0, "greater than or equal to 1"),
    ],
)
def test_a_force_that_makes_no_sense_is_refused(signal, value, minutes, reason):
    assert reason in manual(Rig()).command("force", signal=signal, value=value, minutes=minutes)


def test_a_restart_ends_manual_mode_and_every_force():
    rig = manual(Rig())
    do(rig, "force", signal="a", value=True, minutes=5)
    rig.restart()
    assert (rig.status.unit_mode, rig.status.forces) == ("production", [])


@pytest.mark.parametrize("seed", range(4))
def test_pressing_any_buttons_in_any_order_does_no_damage_and_replays(seed):
    rig, chance = (
        example(EXAMPLES["two-nest" if seed % 2 else "tending"].io_map),
        random.Random(seed),
    )
    taken = 0
    for _ in range(80):
        offered = rig._scanner.manual()
        groups = [offered.program[:1]] * 3 + [offered.moves, offered.jaws, rig.status.recoveries]
        if chance.random() < 0.1:
            rig.command("stop")
        elif group := chance.choice(groups):
            allowed = [c for c in group if not getattr(c, "refusal", None)]
            control = chance.choice(allowed if allowed and chance.random() < 0.8 else group)
            taken += do(rig, control.command, **control.args) is None
        rig.acknowledge()
    assert (rig.world.damage, "program_error" in rig.codes) == ([], False)
    assert taken > 10
    assert not any(rig.replay())
