"""The ledger knows every pocket, and the robot is kept from those that it must not use."""

import pytest

from cellctl.sequences import load, unload
from tests.engine.equipment.tray.trays import pockets, through_the_vise, trays
from tests.support import once

BACK = through_the_vise(["a"], ["a"])


def left(cell):
    return [(e["origin"], e["pocket"]) for e in cell.events("custody") if e.get("pocket")]


def test_each_part_goes_back_to_its_own_pocket_and_is_never_picked_again():
    cell = trays(BACK, unattended="a")
    cell.run_until(lambda: cell.state == "suspended")

    assert left(cell) == [(f"a.{n}", f"a.{n}") for n in (1, 2, 3, 4)]
    assert pockets(cell, "a") == cell.world.pockets("a") == ["finished"] * 4
    assert (cell.status.delivered, cell.world.damage, any(cell.replay())) == (4, [], False)


def test_pockets_lie_a_row_at_a_time_from_the_taught_one():
    cell, seen = trays(BACK), []
    while len(seen) < 4:
        cell.run_until(lambda: cell.world.has_part("hand"))
        seen.append(cell.world.robot_offset[:2])
        cell.run_cycles(1)

    assert seen == [(0, 0), (90, 0), (0, -70), (90, -70)]


def test_a_part_from_elsewhere_takes_the_next_free_pocket_until_the_operator_confirms_a_swap():
    cell = trays(through_the_vise(["a"], ["out"]), unattended=["out"])
    cell.run_until(lambda: cell.state == "suspended")
    assert left(cell) == [("a.1", "out.1"), ("a.2", "out.2"), ("a.3", "out.3")]
    assert "No empty pocket is known in the out" in cell.status.waiting_for

    cell.world.swap("out", 1)
    assert cell.command("load_tray", place="out", parts=1) is None
    cell.run_cycles(1)

    assert (left(cell)[-1], cell.world.damage) == (("a.4", "out.2"), [])


def test_a_pocket_that_is_found_empty_is_skipped_and_never_loaded():
    cell = trays(BACK)
    cell.world.inject("missed_grip", "hand")  # so its part is still there
    cell.run_cycles(1)

    assert pockets(cell, "a") == ["skipped", "finished", "raw", "raw"]
    assert "pocket 1 was found empty" in [event["reason"] for event in cell.events("kept")]
    assert (cell.codes, cell.status.delivered, cell.world.damage) == ([], 1, [])


def test_several_empty_pockets_in_a_row_hold_the_cell():
    cell = trays(BACK)
    for _ in range(3):
        cell.world.inject("part_missing", "a")

    assert cell.run_to_fault().code == "pockets_empty"
    assert pockets(cell, "a") == ["skipped"] * 3 + ["raw"]
    cell.recover()
    cell.run_cycles(1)
    assert left(cell) == [("a.4", "a.4")]


@pytest.mark.parametrize("state", ["unknown", "raw", "finished"])
def test_no_part_is_taken_down_into_a_pocket_that_is_not_known_to_be_empty(state):
    async def program(cell):
        await cell.dwell(500)
        await unload(cell, cell.station("a"), cell.gripper("hand"), nest=1)
        await load(cell, cell.station("a"), cell.gripper("hand"), nest=2)

    cell = trays(once(program))
    assert cell.command("set_pocket", place="a", pocket=2, state=state) is None

    assert (cell.run_to_fault().code, cell.world.visited[-1]) == ("wrong_pocket", "a_up")
    assert cell.world.damage == []


def test_a_finished_part_cannot_be_picked_by_naming_its_pocket():
    async def program(cell):
        tray, hand = cell.station("a"), cell.gripper("hand")
        await unload(cell, tray, hand)
        await load(cell, tray, hand)
        await unload(cell, tray, hand, nest=1)

    cell = trays(once(program))

    assert (cell.run_to_fault().code, cell.world.has_part("hand")) == ("wrong_pocket", False)


@pytest.mark.parametrize(
    ("above", "down", "why"),
    [((0, 0, 0), (90, 0, 0), "one pocket's offset_mm"), ((30, 0, 0), (30, 0, 0), "the window")],
)
def test_the_tool_goes_straight_down_at_a_pockets_centre_or_not_at_all(above, down, why):
    async def program(cell):
        await cell.move("a_up", offset_mm=above)
        await cell.move("a_at", offset_mm=down)

    cell = trays(once(program))

    assert why in cell.run_to_fault().message
    assert cell.world.visited[-1] == "a_up"


def test_a_handover_that_began_at_one_pocket_cannot_go_on_at_another():
    async def program(cell):
        await cell.move("a_up")
        await cell.move("a_at")
        async with cell.handover(cell.station("a"), to=cell.gripper("hand")):
            await cell.move("a_up")
            await cell.move("a_up", offset_mm=(90, 0, 0))
            await cell.move("a_at", offset_mm=(90, 0, 0))

    assert "finish the handover at pocket 1" in trays(once(program)).run_to_fault().message


def test_a_program_that_moves_no_part_is_held_but_one_that_ends_each_cycle_empty_is_not():
    async def nothing(cell):
        await cell.dwell(10)

    cell = trays(through_the_vise(["a", "b"], ["a", "b"]))
    cell.run_cycles(12)

    assert (cell.codes, trays(nothing).run_to_fault().code) == ([], "no_progress")


def test_what_an_operator_says_is_refused_if_it_cannot_be_so_or_the_robot_is_there():
    cell = trays(BACK)
    cell.run_to_motion()
    refusals = [
        cell.command("load_tray", place="b", parts=3),
        cell.command("set_pocket", place="b", pocket=0, state="raw"),
        cell.command("set_pocket", place="out", pocket=1, state="raw"),
        cell.command("tray_unchanged", place="b"),
        cell.command("load_tray", place="vise"),
        cell.command("load_tray", place="a"),
    ]

    assert refusals == [
        "The b has only 2 pockets",
        "The b has pockets 1 to 2",
        "No part is picked from the out",
        "The b is in no doubt",
        'That cannot be said of "vise"; choose from a, b, out',
        "The robot is at the a: wait, or get it clear first",
    ]


def test_a_load_that_is_cut_short_leaves_its_pocket_unknown_until_somebody_looks():
    cell = trays(BACK)
    cell.run_to_step("let_go, confirm")
    cell.restart(power_cut=True)
    assert pockets(cell, "a")[0] == "unknown"

    cell.attend(1)

    assert pockets(cell, "a") == cell.world.pockets("a") == ["finished", "finished", "raw", "raw"]


def test_a_part_whose_tray_was_swapped_for_a_full_one_waits_until_a_blank_is_taken_out():
    cell = trays(BACK)
    cell.run_until(lambda: cell.part("vise"))
    assert cell.world.swap("a")
    cell.attend_until(lambda: "Take a part out, and mark its pocket" in cell.status.waiting_for)
    cell.attend_until(lambda: cell.status.delivered)

    assert pockets(cell, "a") == cell.world.pockets("a") == ["finished", "raw", "raw", "raw"]
    assert (cell.world.damage, any(cell.replay())) == ([], False)
