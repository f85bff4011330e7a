"""A swap is noticed whatever the program does, and one that is not sure is asked about."""

import pytest

from tests.engine.equipment.tray.trays import MAP, pockets, question, through_the_vise, trays
from tests.support import Rig, cell_map, idle

BOTH = through_the_vise(["a", "b"], ["a", "b"])


def out_for(cell, name, seconds):
    cell.world.set(f"{name}_in", False)
    cell.run_for(seconds)
    cell.world.set(f"{name}_in", True)
    cell.run_for(0.1)


def test_one_drawer_is_swapped_while_the_robot_works_the_other():
    cell = trays(BOTH)
    cell.run_cycles(14)

    assert "suspended" not in [event["state"] for event in cell.events("state")]
    assert [e["reason"] for e in cell.events("kept")].count("it was swapped") == 4
    assert (cell.world.delivered, cell.world.damage, any(cell.replay())) == (14, [], False)


def test_a_drawer_is_locked_whenever_the_robot_is_in_it_and_free_when_it_is_away():
    cell, seen = trays(BOTH), set()

    def look():
        seen.add((cell.world.drawers["b"].has_the_robot, cell.world.get("b_lock")))
        if cell.world.has_part("vise"):
            assert not cell.world.get("b_lock")
        return cell.world.delivered == 2

    cell.run_until(look)

    assert seen == {(False, False), (False, True), (True, True)}


def test_a_stop_leaves_it_locked_under_the_robot():
    cell = trays(BOTH)
    cell.run_until(lambda: cell.world.has_part("hand"))
    cell.command("stop")
    cell.run_for(1)

    assert (cell.world.get("b_lock"), cell.world.swap("b")) == (True, False)


def test_a_robot_that_waits_above_a_spent_drawer_does_not_keep_it_locked():
    cell = trays(through_the_vise(["a"], ["a"]), unattended="a")
    cell.run_until(lambda: cell.state == "suspended")
    cell.run_for(0.1)
    assert (cell.status.robot_at, cell.world.get("a_lamp")) == ("a_up", True)

    assert cell.world.swap("a")
    cell.run_cycles(1)

    assert (cell.world.get("a_lamp"), cell.world.delivered) == (False, 5)


@pytest.mark.parametrize("command", ["hold", "stop"])
def test_a_swap_is_noticed_while_the_cell_stands(command):
    cell = trays(BOTH, unattended="b")
    cell.run_cycles(2)
    cell.command(command)
    cell.run_for(0.5)
    cell.world.swap("b")
    cell.run_for(3)

    assert pockets(cell, "b") == ["raw", "raw"]


def test_a_drawer_that_is_back_too_soon_has_not_been_swapped():
    cell = trays(BOTH, unattended="b")
    cell.run_cycles(2)
    out_for(cell, "b", 1.5)

    assert (pockets(cell, "b"), question(cell, "b")) == (["finished", "finished"], None)


def test_a_drawer_with_work_left_is_asked_about_and_left_alone_meanwhile():
    cell = trays(BOTH, unattended="b")
    cell.run_cycles(3)
    cell.command("hold")
    out_for(cell, "a", 3)
    assert "pulled out before the robot had finished" in question(cell, "a")
    cell.command("unhold")
    cell.run_for(5)
    assert cell.world.delivered == 3

    cell.attend(1)

    assert pockets(cell, "a") == cell.world.pockets("a") == ["finished", "finished", "raw", "raw"]
    assert cell.world.damage == []


def test_with_confirm_a_look_into_a_spent_drawer_is_not_taken_for_a_swap():
    edit = ("lock: b_lock}", "lock: b_lock, confirm: true}")
    cell = trays(BOTH, edit, unattended="b")
    cell.run_cycles(2)
    out_for(cell, "b", 3)

    assert "may have been swapped" in question(cell, "b")
    assert pockets(cell, "b") == ["finished", "finished"]


def test_a_drawer_that_could_not_be_seen_is_asked_about():
    cell = trays(idle)
    cell.world.inject("link_lost", "plc")
    cell.run_for(4)
    cell.world.repair()
    cell.run_for(0.5)

    assert question(cell, "a") == "The a may have been swapped: its switch could not be read"


def test_a_restart_trusts_only_the_drawer_that_it_finds_locked():
    cell = trays(BOTH)
    cell.run_to_step("unload_pocket, lift")
    cell.restart()
    cell.acknowledge()
    cell.command("carry_on")
    cell.run_for(2)

    assert "not locked while cellctl was off" in question(cell, "a")
    assert (question(cell, "b"), question(cell, "out")) == (None, None)
    assert "may have been swapped" in cell.command("start")


def test_a_new_journal_knows_nothing_of_a_tray():
    cell = Rig(idle, cell_map(path=MAP))
    cell.command("reset")

    assert cell.command("start") == "Nobody has said what the a holds. Look, and say first"
    assert set(pockets(cell, "a")) == {"unknown"}


def test_a_tray_whose_grid_was_edited_is_unknown():
    cell = trays(BOTH)
    cell._map = cell_map(("pitch_mm: [40, 0]", "pitch_mm: [45, 0]"), path=MAP)
    cell.restart()

    assert pockets(cell, "out") == ["unknown"] * 3
