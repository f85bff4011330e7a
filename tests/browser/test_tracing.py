import csv
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from cellctl.journal import Journal
from tests.browser.harness import ACCOUNTS, MARKUP, PHONE, button, restarted, scrolls_sideways
from tests.reports.diary import Diary
from tests.reports.test_tracing import make_parts


def give_it_parts(cell):
    cell.process.end()
    with Journal.open(cell.folder / "cell.db") as journal:
        [name] = journal.cells()
        user = journal.user(ACCOUNTS["viewer"])
    for file in cell.folder.glob("cell.db*"):
        file.unlink()
    began = datetime.now(UTC) - timedelta(hours=1)
    story = Diary(cell.folder / "cell.db", at=began, cell=name, mode="simulated")
    with story.journal:
        story.journal.add_user(user.name, user.role, user.password_hash)
        make_parts(story).part(6, None, "removed", serial=MARKUP, readings=((MARKUP, 0),)).flush()


@pytest.mark.slow
def test_a_viewer_finds_a_part_exports_a_batch_and_compares_recipes(cell, panel):
    give_it_parts(cell)
    with restarted(cell) as later:
        page = panel(later, "viewer", "reports?serial=B-1")
        card = page.locator("section.part")
        expect(card).to_contain_text("Part 2, serial number B-1")
        button(card, "Joined to: Part 1, serial number H-007").click()
        expect(card.locator(".facts").first).to_contain_text("bore_mm20.013okfalse")
        card.get_by_text("Component: Part 2").click()
        expect(card.get_by_text("Joined", exact=True)).to_be_visible()
        for serial, text in (
            ("H-007", "2 parts have the serial number H-007"),
            ("H-9", 'No part has the serial number "H-9".'),
            (MARKUP, f"Part 6, serial number {MARKUP}"),
        ):
            page.get_by_label("Serial number", exact=True).fill(serial)
            button(page, "Search").click()
            expect(page.locator(".screen")).to_contain_text(text)

        page.get_by_label("Group by").select_option(label="Recipe")
        p200 = page.locator(".groups li", has_text="P200")
        expect(p200).to_contain_text("Delivered1Rejected1")
        expect(p200).to_contain_text("Median cycle4.5 min")

        button(page, "Export parts").click()
        page.get_by_label("Batch").fill("2")
        with page.expect_download() as saving:
            button(page, "Save CSV").click()
        saved = csv.DictReader(saving.value.path().read_text(encoding="utf-8-sig").splitlines())
        assert [(row["part"], row["outcome"]) for row in saved] == [
            ("4", "delivered"),
            ("5", "rejected"),
        ]
        page.get_by_label("Batch").fill("3")
        button(page, "Save CSV").click()
        expect(page.locator(".screen")).to_contain_text("No such part has left the cell.")
        page.set_viewport_size({"width": 320, "height": PHONE[1]})
        assert not scrolls_sideways(page)
        page.close()
