"""The sequences for a table, a joining and a stand carry on from whatever a person leaves."""

from pathlib import Path

from cellctl.journal import Journal
from cellctl.sequences import advance, assemble, deliver, fetch, regrip, take_off
from tests.support import Rig, cell_map

MAP = Path(__file__).with_name("table.yaml")


async def main(cell):
    hand, dial = cell.gripper("hand"), cell.indexer("dial")
    await fetch(cell, cell.station("feeder"), hand)
    await deliver(cell, cell.station("load"), hand)
    await assemble(cell, cell.station("bushes"), cell.station("seat"), hand)
    if (part := await take_off(cell, dial, hand)) and part.id in cell.memory.get("bad", ()):
        cell.mark(part, "suspect")
    await deliver(cell, [cell.station("goods"), cell.station("scrap")], hand)
    await advance(cell, dial)


def table(program=main):
    return Rig(program, cell_map(path=MAP)).started()


def stop(cell):
    cell.command("stop")
    cell.run_for(0.5)


def test_parts_are_joined_pressed_and_sorted_and_scrap_counts_as_rejected(tmp_path):
    cell = Rig(main, cell_map(path=MAP))
    cell.command("set_memory", key="bad", value=[cell.part("feeder").id])
    cell.started().run_cycles(6)

    assert (cell.status.delivered, cell.status.rejected, cell.status.batch["good"]) == (2, 1, 2)
    assert (cell.world.delivered, cell.world.rejected, cell.world.damage) == (2, 1, [])
    assert "chute" not in cell.world.visited
    cell.write_journal(tmp_path / "journal.db")
    with Journal.open(tmp_path / "journal.db") as journal:
        restored = journal.claim("table", "simulated")
    assert (restored.delivered, restored.rejected, restored.kept["batch"]["good"]) == (2, 1, 2)


def test_a_component_cannot_be_said_to_lie_on_a_part_that_has_been_taken_out():
    cell = table()
    cell.run_to_step("let_go, confirm")
    stop(cell)
    cell.command("carry_on")
    cell.run_for(3)
    cell.world.take_part("load")
    cell.run_for(0.5)

    assert cell.command("part_here", place="seat") is not None
    assert cell.part("seat") is None
    cell.attend(5)
    assert (cell.world.delivered, cell.world.damage) == (2, [])


def test_a_part_can_be_taken_from_a_position_that_no_sensor_sees():
    cell = table()
    cell.run_cycles(1)
    stop(cell)
    cell.world.take_part("idle")

    assert cell.command("part_removed", place="idle") is None
    cell.attend(4)
    assert (cell.codes, cell.world.delivered) == ([], 1)


def test_a_finished_part_in_hand_after_a_stop_is_not_sent_round_again():
    cell = table()
    cell.run_cycles(3)
    cell.run_until(lambda: (part := cell.part("hand")) and part.condition == "finished")
    stop(cell)
    cell.world.take_part("load")
    cell.attend(1)

    assert (cell.world.delivered, cell.world.damage) == (1, [])


def filled_by_hand(cell, place):
    """Stop with a raw part in the gripper, and put another where that one was to go."""
    cell.run_until(lambda: cell.part("hand"))
    stop(cell)
    cell.command("carry_on")
    cell.run_for(4)
    cell.world.put_part(place)
    cell.run_for(0.3)
    assert cell.command("part_here", place=place, condition="raw") is None
    cell.start()


def test_a_hand_that_the_table_needs_is_freed():
    cell = table()
    filled_by_hand(cell, "load")
    cell.run_cycles(4)

    assert (cell.world.rejected, cell.world.delivered, cell.world.damage) == (1, 1, [])


def test_a_hand_that_the_stand_needs_is_freed():
    async def flipping(cell):
        await fetch(cell, cell.station("feeder"), cell.gripper("hand"))
        await regrip(cell, cell.station("flip"), give=cell.gripper("hand"))

    cell = table(flipping)
    filled_by_hand(cell, "flip")
    cell.run_cycles(1)

    assert (cell.part("flip"), cell.world.rejected, cell.world.damage) == (None, 2, [])
