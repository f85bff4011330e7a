"""The Recovery card in a hold, and the questions that it asks about parts."""

import re

import pytest
from playwright.sync_api import expect

from cellctl.examples.catalogue import EXAMPLES
from tests.browser.harness import PANEL, PHONE, QUICK, button, restarted, scrolls_sideways, visit
from tests.support import DEMO

NEXT_STEP = ".recovery .next"


@pytest.fixture
def cell(run_cell):
    return run_cell(DEMO, QUICK)


@pytest.mark.slow
@pytest.mark.parametrize("size", [PANEL, PHONE], ids=["panel", "phone"])
def test_a_dropped_part_takes_three_presses_each_of_them_in_view(run_cell, panel, size):
    cell = run_cell(DEMO, QUICK)
    page = panel(cell, size=size)
    cell.fail("drop", "gripper")
    cell.start()
    expect(page.locator(".fault .remedy")).to_contain_text("follow the steps under Recovery")
    expect(page.get_by_role("heading", name="Recovery")).to_be_in_viewport()
    expect(page.locator('[data-place="gripper"] .ov-query')).to_be_visible()

    button(page, "Acknowledge").click()
    write_off = page.get_by_role("button", name="Write off part 1")
    expect(write_off).to_be_in_viewport(ratio=1)
    expect(page.locator("#state")).to_have_text("Held")
    expect(page.locator("#restores")).to_be_hidden()
    assert not scrolls_sideways(page)
    write_off.click()
    expect(page.locator(".recovery")).to_be_hidden()
    expect(button(page, "Start")).to_have_class("primary")
    assert cell.place("gripper")["part"] is None
    button(page, "Start").click()
    expect(page.locator('[data-place="fixture.left"] .ov-number')).to_have_text("2")

    cell.do("stop")
    cell.wake_reader()
    trail = panel(cell, "engineer", "audit").locator(".records")
    expect(trail).to_contain_text(
        "ann asked to open the empty jaws of gripper and write off part 1"
    )


@pytest.mark.slow
def test_a_hold_at_a_shut_chuck_says_to_vent_it_or_else_to_press_stop(run_cell, panel):
    cell = run_cell(EXAMPLES["tending"].io_map, QUICK)
    page = panel(cell)
    cell.fail("stuck_off", "chuck_seat")
    cell.start()
    expect(page.locator(".fault .remedy")).to_contain_text("Shut off and vent the air")
    button(page, "Acknowledge").click()
    expect(page.locator(NEXT_STEP)).to_have_text("Put this right next. Part not seated at chuck")
    expect(page.locator(".recovery .step")).to_contain_text("press Stop")
    assert cell.state()["recoveries"] == []

    button(page, "Stop").click()
    expect(page.locator(".recovery .moves").first).to_be_visible()


@pytest.mark.slow
def test_a_comment_shows_on_every_panel_and_a_stop_does_not_call_its_cause_gone(cell, panel):
    first, second = panel(cell), panel(cell, size=PHONE)
    cell.fail("stuck_off", "grip_closed")
    cell.start()
    button(first, "Comment").click()
    first.get_by_label("Comment, for the next shift").fill("do not resume, <b>I am inside</b>")
    button(first, "Save comment").click()
    expect(second.locator(".fault .comments")).to_have_text(
        "ann: do not resume, <b>I am inside</b>"
    )
    button(first, "Stop").click()
    expect(first.locator("#state")).to_have_text("Stopped")
    expect(first.locator(".fault .tags")).to_contain_text("Cause still there")
    first.locator(".fault .acknowledge").click()
    expect(first.locator(".fault")).to_have_count(0)
    expect(second.locator(".left-comments")).to_contain_text("ann: do not resume")


@pytest.mark.slow
def test_a_second_faults_acknowledge_comes_into_view_and_the_counts_say_since_when(cell, panel):
    page = panel(cell)
    cell.fail("stuck_off", "grip_closed")
    cell.start()
    expect(page.locator(".fault")).to_have_count(1)
    cell.fail("robot_fault", "")
    expect(page.locator(".fault")).to_have_count(2)
    page.locator(".fault .acknowledge").first.click()
    expect(page.locator(".fault .acknowledge").last).to_be_in_viewport(ratio=1)
    expect(page.locator("#counted-since")).to_contain_text("since ")


def test_a_part_in_question_is_marked_until_somebody_says_what_it_is(cell, panel):
    part = cell.add_raw_part("fixture.left")
    cell.do("mode", mode="manual")
    cell.do("set_output", output="run_lamp", value=True)
    cell.until(lambda _: cell.place("fixture.left")["part"]["question"])
    cell.until(lambda _: cell.post("/api/commands/mode", mode="production").is_success)

    page = panel(cell)
    nest = page.locator('[data-place="fixture.left"]')
    expect(nest.locator(".ov-query")).to_be_visible()
    expect(nest.locator(".ov-contents")).to_contain_text("raw?", ignore_case=True)
    expect(page.locator(".question")).to_contain_text(f"Part {part} may no longer be raw")
    expect(button(page, f"Part {part} is still raw")).to_be_visible()
    button(page, f"Part {part} is finished").click()
    expect(nest.locator(".ov-part")).to_have_attribute("data-condition", "finished")
    expect(nest.locator(".ov-query")).to_be_hidden()
    expect(page.locator(".recovery")).to_be_hidden()


@pytest.mark.slow
def test_a_part_whose_nest_has_left_the_map_is_shown_until_it_is_accounted_for(cell, panel):
    part = cell.add_raw_part("fixture.right")
    with restarted(cell, "      right:", "      second:") as cell:
        page = panel(cell, "engineer", "corrections", size=PHONE)
        expect(page.locator("#screen")).to_contain_text("fixture.right, which is no longer in")
        visit(page, "")
        former = page.locator(".ov-former")
        expect(former).to_contain_text(f"fixture.right · no longer in the mapPart {part}")
        question = page.locator(".question").filter(has_text="which the map no longer has")
        expect(question).to_contain_text(f'Part {part} was in "fixture.right"')
        assert not scrolls_sideways(page)
        button(question, f"I removed part {part}").click()
        expect(question).to_have_count(0)
        expect(former).to_be_empty()


@pytest.mark.slow
def test_start_is_refused_while_the_chuck_is_shut_on_nothing_and_opening_it_is_next(
    run_cell, panel
):
    cell = run_cell(EXAMPLES["tending"].io_map, QUICK)
    cell.until(lambda _: cell.place("infeed")["part"])
    for action in "starve-infeed", "take-infeed":
        cell.post(f"/api/sim/{action}").raise_for_status()
    cell.until(lambda _: cell.place("infeed")["answers"])
    cell.do("part_removed", place="infeed")
    cell.do("mode", mode="manual")
    cell.do("dry", on=True)
    cell.until(lambda _: cell.post("/api/commands/run_cycle").is_success)
    cell.until(lambda state: state["state"] == "idle" and cell.place("chuck")["part"])
    cell.do("dry", on=False)
    cell.do("mode", mode="production")
    cell.press("reset")

    page = panel(cell)
    expect(page.locator(NEXT_STEP)).to_have_text("Next: Open the empty chuck")
    start = button(page, "Start")
    expect(start).to_have_class("unavailable")
    start.click()
    expect(page.locator("#notice")).to_contain_text(
        "Start refused. The chuck is shut on nothing: open it first"
    )
    button(page.locator(".recovery .step"), "Open the empty chuck").click()
    expect(start).to_have_class("primary")
    start.click()
    expect(page.locator("#waiting-for")).to_have_text("The infeed is empty")
    assert cell.state()["faults"] == []


@pytest.mark.slow
def test_after_a_restart_a_faults_step_and_the_counts_first_day_are_easy_to_read(run_cell, panel):
    cell = run_cell(DEMO, QUICK)
    cell.fail("stuck_off", "grip_closed")
    cell.start()
    cell.until_fault("jaws_between")
    with restarted(cell) as again:
        again.wake_reader()
        page = panel(again, size=(320, 640))
        expect(page.locator("#counted-since")).to_have_text(re.compile(r"^since \d{4}-\d\d-\d\d$"))
        expect(page.locator("#counted-since")).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".fault .origin")).to_contain_text("unload with retry")
        visit(page, "alarms")
        expect(page.locator(".alarm .origin")).to_contain_text("unload with retry")
        visit(page, "history")
        expect(page.locator("#screen")).to_contain_text("during “unload with retry")
        page.close()
