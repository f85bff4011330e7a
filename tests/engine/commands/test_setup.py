"""Recipes, settings and batches."""

import pytest

from cellctl.sequences import deliver, fetch
from tests.engine.equipment.tray.trays import MAP, pockets, through_the_vise, trays
from tests.support import Rig, cell_map, idle, once

RECIPES = (
    "#recipes",
    """recipes:
  small: {values: {bore_mm: [19.9, 20.1], name: "007", coat: on}}
  large:
    values: {bore_mm: [29.9, 30.1], name: B2, coat: off}
    width: {hand: [49, 51]}
    grid: {a: {rows: 1, columns: 2, pitch_mm: [120, 0]}}
    offset_mm: {vise: [5, 0, 12], a: [0, 0, 3]}
settings:
  batch: {min: 1, max: 99, default: 3, role: operator}
  finish: {choices: [matt, gloss], default: matt}
""",
)
BACK = through_the_vise(["a"], ["a"])


async def in_batches(cell):
    hand = cell.gripper("hand")
    if cell.batch.begun < cell.settings["batch"]:
        await fetch(cell, cell.station("a"), hand)
    await deliver(cell, cell.station("a"), hand)
    if cell.batch.good >= cell.settings["batch"] and not cell.batch.in_process:
        cell.end_batch()


def test_a_program_reads_the_recipe_and_the_settings():
    seen = []

    async def program(cell):
        seen.extend([cell.recipe.name, dict(cell.recipe), dict(cell.settings)])
        seen.append(cell.recipe["bore"])

    fault = trays(once(program), RECIPES).run_to_fault()

    values = {"bore_mm": (19.9, 20.1), "name": "007", "coat": True}
    assert seen == ["small", values, {"batch": 3, "finish": "matt"}]
    assert 'recipe "small" has no value "bore"; did you mean "bore_mm"?' in fault.message


def test_nothing_moves_until_one_of_several_recipes_is_chosen():
    cell = Rig(idle, cell_map(RECIPES, path=MAP))
    cell.command("reset")

    assert cell.command("start") == "Choose a recipe first"
    assert [choice.args["recipe"] for choice in cell.status.next_step.choices] == ["small", "large"]


def test_a_changeover_refits_the_gripper_the_tray_and_the_nest_and_outlives_a_power_cut():
    cell = trays(BACK, RECIPES)
    cell.run_to_motion()
    cell.command("complete")
    cell.run_until(lambda: cell.state == "complete")
    assert cell.command("changeover", recipe="large") is None
    cell.restart(power_cut=True)
    assert (cell.status.recipe, pockets(cell, "a")) == ("large", ["unknown"] * 2)

    cell.attend(1)
    cell.run_until(lambda: cell.world.has_part("hand"))
    at_the_tray, width = cell.world.robot_offset[:3], cell.world.get("width")
    cell.run_until(lambda: cell.world.has_part("vise"))

    assert (at_the_tray, cell.world.robot_offset[:3], width) == ((120, 0, 3), (5, 0, 12), 50)
    assert (cell.part("hand").recipe, cell.status.batch["number"]) == ("large", 2)
    assert (cell.world.damage, cell.codes) == ([], [])


def test_the_simulator_knows_when_it_is_set_up_for_another_recipe():
    cell = trays(BACK, RECIPES, recipe="large")
    cell.world.change_over("small")
    cell.run_for(1)

    assert "the tool came down off the part's place in the a" in cell.world.damage


def test_a_changeover_is_refused_while_the_cell_runs_or_has_a_part_of_the_old_recipe():
    cell = trays(BACK, RECIPES)
    cell.run_to_step("load, transfer")
    running = cell.command("changeover", recipe="large")
    cell.command("stop")

    assert running == "Stop the cell first"
    assert cell.command("changeover", recipe="large") == (
        "Part 1 in the hand is of small: run the cell empty, or take it out"
    )
    assert 'did you mean "large"' in cell.command("changeover", recipe="lage")
    assert cell.status.recipe == "small"
    assert [e["name"] for e in cell.events("command")].count("changeover") == 4


@pytest.mark.parametrize(
    ("name", "value"),
    [("batch", 0), ("batch", 100), ("batch", 2.5), ("batch", True), ("batch", "7"), ("finish", 1)],
)
def test_a_setting_outside_its_type_or_limits_is_refused(name, value):
    cell = trays(idle, RECIPES)

    assert "takes" in cell.command("set_setting", setting=name, value=value)
    assert [setting.value for setting in cell.status.settings] == [3, "matt"]


def test_a_stored_setting_that_an_edit_has_ruled_out_must_be_entered_again():
    cell = trays(idle, RECIPES)
    cell.command("set_setting", setting="batch", value=80)
    cell._map = cell_map(RECIPES, ("max: 99", "max: 50"), path=MAP)
    cell.restart(power_cut=True)
    for name in "ab":
        cell.command("tray_unchanged", place=name)
    cell.command("reset")

    assert cell.command("start").endswith("again: it takes a whole number from 1 to 50")


def test_a_batch_makes_up_for_a_lost_part_completes_and_replays():
    cell = trays(in_batches, RECIPES)
    cell.command("set_setting", setting="batch", value=2)
    cell.world.inject("drop", "hand")
    cell.world.inject("slip", "hand")
    cell.attend_until(lambda: cell.status.batch["ended"])
    cell.run_for(0.1)

    assert (cell.state, cell.world.delivered) == ("complete", 2)
    assert cell.status.batch == {"number": 1, "good": 2, "in_process": 0, "ended": True}
    assert not any(cell.replay())


def test_the_count_outlives_a_restart_and_the_next_start_begins_another_batch():
    cell = trays(in_batches, RECIPES)
    cell.run_cycles(2)
    cell.restart()
    cell.attend_until(lambda: cell.state == "complete")
    assert cell.world.delivered == 3

    cell.start()
    cell.run_cycles(1)

    assert cell.status.batch == {"number": 2, "good": 1, "in_process": 0, "ended": False}
