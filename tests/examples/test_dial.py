"""The dial cell: a tool with cups, an index table, an assembly step and a belt."""

import pytest

from cellctl.examples.catalogue import EXAMPLES
from cellctl.examples.dial.program import main
from cellctl.sequences import deliver, fetch, load
from tests.support import Rig, cell_map, once


def dial(program=main, *edits):
    return Rig(program, cell_map(*edits, path=EXAMPLES["dial"].io_map)).started()


def owners(cell):
    return sorted({place.name.partition(".")[0] for place in cell._overview().places if place.part})


def turning():
    cell = dial()
    cell.run_cycles(1)
    cell.run_until(lambda: not cell.world.get("locked"))
    return cell


async def load_the_table(cell):
    await fetch(cell, cell.station("bases"), cell.gripper("head"))
    await deliver(cell, cell.station("load"), cell.gripper("head"))


def test_four_assemblies_leave_in_each_cycle_with_both_histories():
    cell = dial()
    cell.run_cycles(4)
    events = cell.events("custody")
    lids = {event["id"]: event for event in events if event["change"] == "joined"}
    out = [event for event in events if event["change"] == "delivered"]

    assert (cell.status.delivered, cell.world.delivered, cell.codes) == (8, 8, [])
    assert [event["origin"] for event in out] == [f"bases.{n}" for n in (1, 2, 3, 4)] * 2
    for event in out:
        (lid,) = map(lids.get, event["components"])
        assert (lid["joined_to"], lid["origin"]) == (event["id"], "lids" + event["origin"][5:])
    assert (cell.world.damage, any(cell.replay())) == ([], False)


def test_the_last_parts_are_seen_out_and_a_full_belt_suspends_the_cell():
    cell = dial()
    cell.run_cycles(1)
    for n in (1, 2, 3, 4):
        cell.world.act(f"starve-bases.{n}")
    cell.world.act("block-belt")
    cell.run_until(lambda: cell.state == "suspended")
    assert cell.status.waiting_for == "The belt is full"

    cell.world.act("unblock-belt")
    cell.run_until(lambda: cell.status.waiting_for == "The base feeder lacks a part")

    assert (cell.world.delivered, owners(cell), cell.codes) == (8, ["lids"], [])


def test_a_cup_that_drops_its_part_loses_only_that_one_from_the_tool():
    cell = dial()
    cell.run_to_step("unload_gang, lift")
    cell.world.inject("drop", "head.3")
    assert cell.run_to_fault().message == "The head cup 3 dropped its part"

    cell.attend_until(lambda: "load" in owners(cell))

    assert [cell.world.has_part(f"load.{n}") for n in (1, 2, 3, 4)] == [True, True, False, True]
    assert [bool(cell.part(f"load.{n}")) for n in (1, 2, 3, 4)] == [True, True, False, True]
    assert cell.world.damage == []


def test_one_empty_cup_cannot_be_opened_on_the_others_parts():
    async def program(cell):
        await cell.dwell(200)
        await fetch(cell, cell.station("bases"), cell.gripper("head"))
        await cell.release(cell.gripper("head").cups[2])

    cell = dial(once(program))

    assert "would drop part" in cell.run_to_fault().message
    assert cell.world.damage == []


def test_a_lid_is_not_taken_down_onto_nothing_and_is_no_base():
    codes = []
    for station in ("top", "load"):

        async def program(cell, station=station):
            await fetch(cell, cell.station("lids"), cell.gripper("head"))
            await load(cell, cell.station(station), cell.gripper("head"))

        cell = dial(once(program))
        codes += [cell.run_to_fault().code, *cell.world.damage]

    assert codes == ["custody_conflict", "wrong_part"]


def test_the_table_does_not_turn_with_the_robot_at_it():
    async def program(cell):
        await load_the_table(cell)
        await cell.pulse("turn", 100)

    cell = dial(once(program))

    assert "the robot is not clear of the dial" in cell.run_to_fault().message
    assert cell.world.indexers["dial"].turns == 0


def test_two_tasks_cannot_race_for_the_table():
    async def program(cell):
        await cell.parallel(cell.index(cell.indexer("dial")), cell.move("load_above"))

    cell = dial(once(program))

    assert "both want the dial" in cell.run_to_fault().message
    assert cell.world.damage == []


@pytest.mark.parametrize("command", ["hold", "stop"])
def test_the_ledger_follows_a_turn_that_ends_while_the_cell_stands(command):
    cell = turning()
    cell.command(command)
    cell.run_for(2)

    assert (owners(cell), cell.codes) == (["bases", "fit", "lids", "unload"], [])


def test_a_table_that_jams_holds_the_cell_and_its_sensors_then_show_the_turn():
    cell = turning()
    cell.world.inject("table_jam", "dial")
    assert cell.run_to_fault().code == "table_unproved"
    assert owners(cell) == ["bases", "fit", "lids", "load"]

    cell.attend(2)

    assert (cell.world.delivered, cell.world.rejected, cell.world.damage) == (4, 0, [])


def test_a_table_that_has_not_moved_is_asked_again_only_after_resume():
    cell = dial()
    cell.world.inject("dead_output", "turn")
    assert cell.run_to_fault().code == "table_unproved"
    cell.run_for(5)
    assert cell.writes("turn").count(True) == 1

    cell.recover()
    cell.run_cycles(1)

    assert (cell.world.indexers["dial"].turns, owners(cell)) == (1, ["bases", "fit", "lids"])


def test_a_full_table_looks_the_same_after_a_turn_so_the_operator_is_asked():
    async def program(cell):
        await load_the_table(cell)
        await cell.move("home")
        await cell.index(cell.indexer("dial"))

    cell = dial(program)
    cell.run_cycles(2)
    cell.run_until(lambda: not cell.world.get("locked"))
    first = cell.part("load.1").id
    cell.restart(power_cut=True)
    cell.run_for(0.5)
    cell.command("reset")
    assert "may have turned, and its sensors cannot tell" in cell.command("start")

    assert cell.command("table_turned", place="dial", turned=True) is None

    assert cell.part("fit.1").id == first


def test_a_second_part_that_comes_as_the_tool_descends_is_not_lifted():
    cell = dial()
    cell.run_until(lambda: cell.world.robot_near == "bases_at")
    cell.world.inject("doubled", "bases.2")

    assert (cell.run_to_fault().code, cell.world.get("suction")) == ("part_doubled", False)
    cell.attend(cycles=4)
    assert (cell.world.damage, cell.world.delivered > 0) == ([], True)
