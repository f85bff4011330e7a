"""An edit of the map that moves a place's sensors puts its part in question."""

import pytest

from cellctl.examples.catalogue import EXAMPLES
from cellctl.journal import Journal
from cellctl.service.rewiring import rewired_places
from tests.engine.custody.test_questions import restart_with, start_refusal, with_a_raw_part
from tests.support import Rig, cell_map

SWAPPED = (
    ("      left:  {", "      was:  {"),
    ("      right: {", "      left: {"),
    ("      was:  {", "      right: {"),
)
RELABELLED = (("label: left nest", "label: port nest"),)


@pytest.mark.parametrize(
    ("edits", "places"),
    [(SWAPPED, {"fixture.left", "fixture.right"}), (RELABELLED, set()), ((), set())],
)
def test_only_an_edit_that_moves_sensors_has_start_ask(tmp_path, edits, places):
    rig = with_a_raw_part()
    rig.write_journal(tmp_path / "j.db")
    with Journal.open(tmp_path / "j.db") as journal:
        rewired = rewired_places(journal, cell_map(*edits))
    assert rewired == places
    restart_with(rig, rewired=rewired)
    assert ("has other sensors in this map" in str(start_refusal(rig))) is bool(places)


def after_moving(tmp_path, example, address):
    path = EXAMPLES[example].io_map
    rig = Rig(None, cell_map(path=path)).started()
    rig.write_journal(tmp_path / "j.db")
    edit = (f'plc, address: "{address}"', 'plc, address: "discrete:99"')
    with Journal.open(tmp_path / "j.db") as journal:
        return rig, rewired_places(journal, cell_map(edit, path=path))


def test_a_drawer_whose_switch_has_moved_is_asked_about(tmp_path):
    rig, rewired = after_moving(tmp_path, "mills", "discrete:1")
    assert rewired == {"right"}
    restart_with(rig, rewired=rewired)
    assert "may be out of date" in rig._scanner.engine.kept()["tray:right"]["question"]


def test_a_table_whose_switch_has_moved_is_named_with_its_nests(tmp_path):
    _, rewired = after_moving(tmp_path, "dial", "discrete:24")
    nests = {f"{station}.{n}" for station in ("load", "fit", "unload") for n in range(1, 5)}
    assert rewired == {"dial", *nests}
