"""The Stacking screen, fed by the library's own `pick` and by a program that shows nonsense."""

import re

import pytest
from playwright.sync_api import expect

from cellctl.examples.catalogue import EXAMPLES
from tests.browser.harness import MARKUP, button, visit
from tests.cli.processes import until

PROGRAM = f"""
from cellctl.stacking import pick

async def main(cell):
    cell.recount(cell.station("tower"), 7)
    cell.show("constructor", "{MARKUP}")
    cell.show("pile", {{"kind": "pile", "candidates": [None]}})
    await cell.fault("Look at the screen")
    await pick(cell, cell.station("pile"), cell.gripper("gripper"))
    await cell.fault("Look again")
"""


@pytest.mark.slow
def test_candidates_and_the_tower_are_drawn_live_and_logged_and_the_rest_is_text(
    run_cell, panel, tmp_path
):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    edit = "cellctl.examples.stacking.program:main", f"{program}:main"
    cell = run_cell(EXAMPLES["stacking"].io_map, edit)
    cell.start()
    cell.get("/api/faults")  # starts the reader, which on a busy machine outlasts a page's patience
    page = panel(cell)
    expect(page.locator('[data-place="tower"]')).to_contain_text("7 of 54")
    page.get_by_role("link", name="Stacking").tap()
    expect(page.locator(".others pre")).to_have_text([MARKUP, re.compile(r"\[\s*null\s*]")])
    expect(page.locator(".tower .block")).to_have_count(7)
    expect(page.locator(".tower")).to_contain_text("Layer 3 of 18 Place 2 of 3")

    cell.acknowledge(cell.until_fault("program_fault"))
    cell.do("unhold", hold=cell.until(lambda state: not state["refusals"]["unhold"])["hold"])
    cell.until(lambda state: "look" in state["shown"]["pile"])
    cell.command("stop")
    stopped = cell.until(lambda state: state["state"] == "stopped")
    candidates = stopped["shown"]["pile"]["candidates"]
    rows = page.locator(".candidates button")
    expect(rows).to_have_count(len(candidates))
    expect(page.locator(".others pre")).to_have_text([MARKUP])
    expect(page.locator(".pile .when")).to_have_text(re.compile(r"Picture \d+ s ago"))
    expect(page.locator(".mask.rejected")).to_have_count(
        sum(c["score"] is None for c in candidates)
    )
    # The open jaws stand on either side of the chosen part.
    chosen, jaws = (page.locator(f".plan {name}") for name in (".chosen rect", ".grasp"))
    assert centre(jaws) == pytest.approx(centre(chosen), abs=1)
    rows.nth(1).tap()
    score = float(page.locator(".plan .marked").text_content())
    assert score == pytest.approx(candidates[1]["score"], abs=0.0051)

    until(lambda: cell.get("/api/cycles").json()["cycles"][0]["outcome"])
    visit(page, "cycles/1")
    expect(page.locator('.scene [data-place="tower"]')).to_be_visible()
    page.locator(".story .shown").last.tap()
    expect(rows).to_have_count(len(candidates))
    expect(page.locator(".tower .block")).to_have_count(7)
    button(page, "Candidates").tap()
    expect(page.locator(".timing")).to_be_visible()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
