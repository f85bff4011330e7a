"""What the engine refuses at a machine, in any program and by hand."""

import pytest

from cellctl.sequences import fetch, load, unload
from tests.engine.equipment.machine.shop import (
    bring,
    load_and_shut,
    load_and_start,
    running,
    shop,
    stage,
)


def fault_of(program, *edits):
    cell = shop(program, *edits)
    fault = cell.run_to_fault(limit_s=30)
    cell.run_for(5)
    assert cell.world.damage == []
    return cell, fault


@pytest.mark.parametrize(
    ("act", "code", "words"),
    [
        (lambda c: c.shut_door(c.machine("mill")), "refused", "so its door stays open"),
        (lambda c: c.set("open_door", False), "refused", "so its door stays open"),
        (lambda c: c.start(c.machine("mill")), "refused", "so it may not start"),
        (lambda c: c.pulse("go", 100), "refused", "so it may not start"),
        (lambda c: c.set("go", True), "refused", "so it may not start"),
        (lambda c: c.move("home"), "refused", "out of the mill is by mill_door"),
        (lambda c: c.set("clear", True), "program_error", "the engine sets it"),
        (lambda c: c.set("select", 7), "program_error", "the engine sets it"),
        (
            lambda c: c.parallel(c.move("mill_door"), c.shut_door(c.machine("mill"))),
            "program_error",
            "both want the mill",
        ),
    ],
)
def test_with_the_robot_inside(act, code, words):
    async def program(cell):
        await bring(cell)
        await act(cell)

    cell, fault = fault_of(program)

    assert (fault.code, words in fault.message) == (code, True)
    assert [cell.world.get(name) for name in ("door_open", "in_cycle", "clear")] == [
        True,
        False,
        False,
    ]


def test_the_robot_does_not_enter_by_a_shut_door():
    async def program(cell):
        await cell.move("mill_door")
        await cell.move("vice_up")

    cell, fault = fault_of(program)

    assert (fault.code, cell.world.visited) == ("door_not_open", ["mill_door"])


def test_the_door_does_not_open_in_mid_cycle():
    async def program(cell):
        await load_and_start(cell)
        await cell.open_door(cell.machine("mill"))

    cell, fault = fault_of(program)

    assert (fault.code, cell.world.get("door_shut")) == ("machine_running", True)


def test_it_does_not_start_with_its_door_open():
    async def program(cell):
        await bring(cell)
        await cell.move("mill_door")
        await cell.start(cell.machine("mill"))

    cell, fault = fault_of(program)

    assert (fault.code, cell.part("vice").condition) == ("door_not_shut", "raw")


def test_it_does_not_start_on_a_part_that_is_not_clamped():
    cell = shop(load_and_start)
    cell.run_until(lambda: cell.part("vice") and not cell.world.get("door_open"))
    cell.world.inject("stuck_off", "vice_shut")

    assert (cell.run_to_fault().code, cell.writes("go").count(True)) == ("jaws_between", 0)


def test_it_does_not_start_empty():
    async def program(cell):
        await cell.start(cell.machine("washer"))

    assert "the washer has no part" in fault_of(program)[1].message


def test_no_part_gets_an_operation_twice_even_if_the_program_calls_it_raw():
    async def again(cell):
        cell.mark(cell.part_at(cell.station("vice")), "raw")
        await cell.start(cell.machine("mill"))

    cell = running(then=again)

    fault = cell.run_to_fault()

    assert (fault.code, fault.findings[0].observed) == ("wrong_part", "through op10 already")


@pytest.mark.parametrize(("place", "lack"), [("tub.1", "not through op10"), ("outfeed", "raw")])
def test_a_part_cannot_skip_an_operation(place, lack):
    async def program(cell):
        station, _, nest = place.partition(".")
        await fetch(cell, cell.station("infeed"), cell.gripper("a"))
        await cell.move("washer_side")
        await load(cell, cell.station(station).nest(nest or None), cell.gripper("a"))

    _, fault = fault_of(program)

    assert (fault.code, fault.findings[0].observed) == ("wrong_part", lack)


def test_robot_clear_is_off_for_just_as_long_as_the_robot_is_inside():
    cell, seen = shop(load_and_shut), set()

    def look():
        seen.add((cell.world.robot_near, cell.world.get("clear")))
        return cell._completed

    cell.run_until(look)

    assert {clear for pose, clear in seen if pose in ("vice_up", "vice_at")} == {False}
    assert cell.world.get("clear")


def test_robot_clear_is_taken_from_a_robot_that_was_jogged_in():
    cell = shop(load_and_shut)
    cell.run_cycles(1)
    cell.command("stop")
    cell.run_for(0.2)
    cell.world._robot.home = cell._map.poses["vice_up"]
    cell.world.jog_home()
    cell.run_for(0.2)

    assert cell.world.get("clear") is False


def test_the_door_is_watched_while_the_robot_stands_inside():
    async def program(cell):
        await bring(cell)
        await cell.dwell(5000)

    cell = shop(program)
    cell.run_until(lambda: cell.part("vice"))
    cell.run_for(1)
    cell.world.inject("stuck_off", "door_open")

    assert cell.run_to_fault(limit_s=0.1).code == "access_lost"
    cell.acknowledge()
    assert "door of the mill is not open" in cell.command("unhold")


# Switches that lie


def test_a_door_switch_that_comes_too_soon_is_not_believed():
    cell = shop(bring)
    cell.run_until(lambda: cell.world.get("open_door"))
    cell.world.inject("stuck_on", "door_open")

    assert cell.run_to_fault().code == "door_early"
    cell.recover()
    cell.run_cycles(1)
    assert (cell.writes("open_door"), cell.world.damage) == ([True, False, True], [])


def test_a_door_that_is_found_open_is_worked_both_ways_before_the_robot_enters():
    cell = shop(bring)
    cell.command("stop")
    cell.world.set("open_door", True)
    cell.restart()
    cell.attend(1)

    assert (cell.writes("open_door"), cell.world.damage) == ([False, True], [])


def test_a_program_that_trusts_a_door_that_was_found_open_is_stopped():
    async def program(cell):
        await cell.move("mill_door")
        await cell.move("vice_up")

    cell = shop(program)
    cell.world.set("open_door", True)

    assert (cell.run_to_fault().code, cell.world.visited) == ("door_unproved", ["mill_door"])


def test_a_door_with_one_switch_is_given_all_its_time_to_shut():
    cell = shop(load_and_start, (" closed: door_shut,", ""))
    cell.run_until(lambda: cell.part("vice") and not cell.world.get("open_door"))
    began_ms = cell.world.now_ms
    cell.run_until(lambda: cell.world.get("go"))

    assert 900 <= cell.world.now_ms - began_ms < 1100


def test_that_time_counts_from_when_the_door_is_seen_to_set_off():
    cell = shop(load_and_start, (" closed: door_shut,", ""))
    cell.run_until(lambda: cell.part("vice"))
    cell.world.inject("dead_output", "open_door")
    assert cell.run_to_fault().code == "door_not_shut"
    began_ms = cell.world.now_ms
    cell.recover()
    cell.run_until(lambda: cell.world.get("go"))

    assert (cell.world.now_ms - began_ms >= 900, cell.world.damage) == (True, [])


def test_a_door_whose_one_switch_chatters_is_a_fault_and_no_endless_wait():
    cell = shop(load_and_start, (" closed: door_shut,", ""))
    cell.run_until(lambda: cell.part("vice") and not cell.world.get("open_door"))
    cell.world.inject("chatter", "door_open")

    assert (cell.run_to_fault(limit_s=4).code, cell.world.get("go")) == ("door_not_shut", False)


def test_a_program_cannot_call_a_part_finished_that_no_machine_has_finished():
    async def program(cell):
        cell.mark(await fetch(cell, cell.station("infeed"), cell.gripper("a")), "finished")

    assert "no machine has finished part 1" in fault_of(program)[1].message


# The other signals


def test_the_program_number_must_be_echoed_before_the_start():
    cell = shop(load_and_start)
    cell.world.inject("stuck", "echo")

    assert (cell.run_to_fault().code, cell.part("vice").condition) == ("machine_program", "raw")
    cell.recover()
    cell.run_until(lambda: cell.world.get("in_cycle"))
    assert cell.world.get("select") == 1001


def test_a_request_for_attention_suspends_the_cell_once_the_cycle_has_ended():
    async def take_it(cell):
        await cell.open_door(cell.machine("mill"))
        await unload(cell, cell.station("vice"), cell.gripper("b"))

    cell = running(then=take_it)
    cell.world.inject("tool_worn", "mill")
    cell.run_until(lambda: cell.state == "suspended")
    cell.run_for(30)

    assert cell.status.waiting_for == "The mill asks for attention"
    assert (stage(cell), cell.world.get("door_shut")) == ("idle", True)
    cell.world.repair()
    cell.run_cycles(1)
    assert cell.part("b").operations == ("op10",)


# By hand


def in_manual_mode(program):
    cell = shop(program)
    cell.run_cycles(1)
    cell.command("stop")
    assert cell.command("mode", mode="manual") is None
    return cell


def by_hand(cell, command, **args):
    refusal = cell.command(command, **args)
    cell.run_until(lambda: cell.state != "execute")
    return refusal


def test_manual_mode_is_bound_too():
    cell = in_manual_mode(bring)

    assert "door stays open" in by_hand(cell, "set_output", output="open_door", value=False)
    assert "may not start" in by_hand(cell, "set_output", output="go", value=True)
    assert "the engine sets it" in by_hand(cell, "set_output", output="clear", value=True)
    assert "is by mill_door" in by_hand(cell, "move", pose="home")
    assert "cannot be forced" in cell.command("force", signal="in_cycle", value=False, minutes=1)


def test_manual_mode_works_a_machine_and_the_operation_is_booked():
    cell = in_manual_mode(bring)

    assert by_hand(cell, "move", pose="mill_door") is None
    assert by_hand(cell, "set_output", output="open_door", value=False) is None
    assert "not open" in by_hand(cell, "move", pose="vice_up")
    assert by_hand(cell, "set_output", output="go", value=True) is None
    assert "mid-cycle" in by_hand(cell, "set_output", output="open_door", value=True)
    cell.run_for(4)
    assert by_hand(cell, "set_output", output="open_door", value=True) is None
    assert by_hand(cell, "move", pose="vice_up") is None
    assert (cell.part("vice").operations, cell.world.get("clear")) == (("op10",), False)
    assert (cell.faults, cell.world.damage) == ([], [])
    assert not any(cell.replay())
