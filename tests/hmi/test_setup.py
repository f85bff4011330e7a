"""Who may change a setting, and what the page is told of trays, tables and tools."""

from dataclasses import asdict

import pytest

from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.hmi.aside.sentences import sentence
from cellctl.hmi.layout import layout_of
from cellctl.journal import AuditRecord
from cellctl.model.status import SettingStatus
from tests.journal.story import NOON

SET = "/api/commands/set_setting"


@pytest.fixture
def settings(backend):
    limits = {"type": "integer", "value": 5, "min": 1, "max": 9, "choices": (), "unit": ""}
    roles = {"batch": "operator", "speed": "engineer"}
    backend.change(
        settings=[SettingStatus(name=n, label=n, role=r, **limits) for n, r in roles.items()]
    )


async def test_an_operator_may_not_change_an_engineers_setting(settings, operator, backend):
    answer = await operator.post(SET, json={"setting": "speed", "value": 2})
    assert answer.status_code == 403
    assert answer.json()["detail"].startswith('Only an engineer may change "speed"')
    assert backend.received == []
    assert [note[:2] for note in backend.notes] == [("set_setting", "olga")]


async def test_each_role_changes_the_settings_that_it_covers(settings, operator, engineer, backend):
    for client, name in (operator, "batch"), (engineer, "batch"), (engineer, "speed"):
        assert (await client.post(SET, json={"setting": name, "value": 2})).status_code == 200
    assert len(backend.received) == 3


async def test_a_viewer_changes_no_setting(settings, viewer):
    assert (await viewer.post(SET, json={"setting": "batch", "value": 2})).status_code == 403


def laid_out(example):
    layout = asdict(layout_of(load_map(EXAMPLES[example].io_map)))
    return layout, {n["name"]: n for station in layout["stations"] for n in station["nests"]}


def test_the_layout_has_trays_regrip_stands_recipes_and_settings():
    layout, nests = laid_out("mills")
    assert nests["left"]["holds"] == "tray"
    assert nests["left"]["swap"] == {"lock": True, "confirm": False}
    assert nests["flip"]["regrip"] == ["flip_below", "flip_under", "flip_below"]
    assert [recipe["name"] for recipe in layout["recipes"]] == ["P100", "P200", "P300"]
    assert layout["settings"] == ["batch", "inspect_every"]


def test_the_layout_has_tables_cups_gangs_and_joinings():
    layout, nests = laid_out("dial")
    [table], [tool] = layout["indexers"], layout["tools"]
    assert [position[0] for position in table["positions"]] == ["load.1", "fit.1", "unload.1"]
    assert tool["cups"] == ["head.1", "head.2", "head.3", "head.4"]
    assert nests["load.2"]["gang"] == ["load.1", "load.2", "load.3", "load.4"]
    assert (nests["top.3"]["joins"], nests["belt"]["full"]) == ("fit.3", "queue")


def test_the_audit_trail_says_that_a_table_was_turned_by_hand():
    entry = AuditRecord(1, NOON, None, "eve", "set_output", {"output": "turn", "value": True}, None)
    tables = load_map(EXAMPLES["dial"].io_map).indexers.values()
    assert sentence(entry, tables) == "eve asked to turn the dial."
