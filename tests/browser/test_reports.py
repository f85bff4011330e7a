import pytest
from playwright.sync_api import expect

from tests.browser.harness import PHONE, button, scrolls_sideways


@pytest.mark.slow
def test_a_viewer_reads_a_report_finds_a_part_and_saves_csv(cell, panel):
    cell.start()
    cell.fail("robot_fault", "")
    cell.until(lambda state: any(fault["logged"] for fault in state["faults"]))
    page = panel(cell, "viewer", "reports", PHONE)
    expect(page.locator("[data-section=faults]").last).to_contain_text("The robot is faulted")
    assert not scrolls_sideways(page)
    with page.expect_download() as saving:
        button(page, "Faults by count as CSV").click()
    assert b",1,robot_faulted,The robot is faulted,yes\r\n" in saving.value.path().read_bytes()
    for number, text in ("999", "The journal has no part 999."), ("1", "In the infeed (raw)"):
        page.get_by_label("Part number").fill(number)
        button(page, "Find").click()
        expect(page.locator(".screen")).to_contain_text(text)
