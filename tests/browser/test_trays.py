"""Trays, recipes, settings and index tables, as an operator meets them."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from pydantic_core import to_jsonable_python

from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.hmi.layout import layout_of
from cellctl.model.status import Answer
from cellctl.proving import Bench
from tests.browser.harness import MARKUP, PHONE, button, scrolls_sideways, visit
from tests.browser.test_overview import BARE, SHOW_HOME, clear, draw, middle

pytestmark = pytest.mark.slow

MILLS, DIAL = EXAMPLES["mills"].io_map, EXAMPLES["dial"].io_map
NO_SWITCH = "    swap: {present: left_shut, lock: left_lock, lamp: left_lamp}\n", ""
FINISH = f'  finish: {{choices: [matt, "{MARKUP}"], default: matt, role: operator}}\n'


def unattended(run_cell, *edits):
    """Start the mills, and keep the simulator's attendant from swapping their trays."""
    cell = run_cell(MILLS, *edits)
    for tray in "left", "right":
        cell.post(f"/api/sim/starve-{tray}").raise_for_status()
    return cell


def test_an_operator_chooses_a_recipe_and_enters_settings(run_cell, panel):
    cell = unattended(run_cell, ("\nsettings:\n", f"\nsettings:\n{FINISH}"))
    page = panel(cell)
    dialog = page.get_by_role("dialog")
    button(page, "The cell is set up for P300").click()
    expect(dialog).to_contain_text("Change the jaws, fixtures and trays")
    assert cell.state()["recipe"] is None
    button(dialog, "They are changed").click()
    expect(page.locator(".ov-readout").first).to_contain_text("RecipeP300")
    expect(page.locator('[data-place="left"] .pocket-mark')).to_have_count(12)

    visit(page, "setup")
    button(page.locator('[data-key="inspect_every"]'), "Change").click()
    expect(page.locator("#notice")).to_contain_text("This needs an engineer")
    button(page.locator('[data-key="batch"]'), "Change").click()
    for key in "25":
        button(dialog, key).click()
    button(dialog, "Save setting").click()
    expect(page.locator('[data-key="batch"] .value')).to_have_text("25")
    button(page.locator('[data-key="finish"]'), "Change").click()
    button(dialog, MARKUP).click()
    button(dialog, "Save setting").click()
    expect(page.locator('[data-key="finish"] .value')).to_have_text(MARKUP)


def test_an_operator_says_what_trays_hold_and_answers_while_the_cell_runs(run_cell, panel):
    cell = unattended(run_cell, NO_SWITCH, ("\nsim:\n", "\nsim:\n  swap_ms: 2500\n"))
    cell.do("changeover", recipe="P100")
    page = panel(cell, route="trays", size=PHONE)
    dialog, left = page.get_by_role("dialog"), page.get_by_role("region", name="left drawer")
    button(left, "Partly filled").click()
    dialog.get_by_label("Raw parts, 0 to 24").fill("1")
    button(dialog, "Save count").click()
    button(left, "Pocket 1, raw").click()
    button(dialog, "Empty").click()
    button(dialog, "Save pocket").click()
    expect(left.get_by_text("Swap me")).to_be_visible()
    assert not scrolls_sideways(page)

    visit(page, "")
    button(page.get_by_role("region", name="Trays to swap"), "Swapped").click()
    button(dialog, "Yes, it is full").click()
    expect(page.locator('[data-place="left"] [data-pocket="raw"]')).to_have_count(24)

    cell.until(lambda _: cell.post("/api/commands/load_tray", place="right").is_success)
    cell.start()
    cell.fail("peek", "right")
    button(page, "The right drawer is as shown").click()
    state = cell.until(lambda state: not state["units"]["nest:right"]["in_doubt"])
    assert state["state"] == "execute"


def test_regrips_cups_and_a_tables_question_are_drawn(run_cell, panel):
    page = panel(run_cell(BARE))
    draw(page, layout_of(load_map(MILLS)), {"at": "flip_under", "gripper": "raw"})
    hand, stand = (page.locator(f'[data-place="{place}"]') for place in ("raw", "flip"))
    assert middle(hand) == pytest.approx(middle(stand), abs=1)

    bench, dial = Bench(DIAL), layout_of(load_map(DIAL))
    bench.start()
    bench.run_until(lambda: bench.status.robot.at == "top_at")
    status = bench.status
    turned = Answer("The dial has not turned", "table_turned", {"place": "dial", "turned": False})
    places = [
        replace(each, problem="It may have turned", answers=[turned])
        if each.name == "load.1"
        else each
        for each in status.places
    ]
    units = {"indexer:dial": {"stage": "unsure", "in_position": True}}
    held = replace(status, state="held", places=places, units=units)
    clear(page)
    page.evaluate(SHOW_HOME, to_jsonable_python([dial, held]))
    expect(page.locator(".question")).to_contain_text("Dial: It may have turned")
    expect(button(page, turned.label)).to_be_visible()
    expect(page.locator(".ov-table")).to_contain_text("May have turned")
    expect(page.locator(".ov-part.doubtful")).to_have_count(0)

    draw(page, dial, *to_jsonable_python([status.robot, status.places, status.units]))
    cup, base = (page.locator(f'[data-place="{name}"] .ov-body') for name in ("head.3", "fit.3"))
    assert middle(cup) == pytest.approx(middle(base), abs=1)
    lid = cup.bounding_box()
    assert lid["y"] + lid["height"] == pytest.approx(base.bounding_box()["y"], abs=3)
