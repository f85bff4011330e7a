"""What each release stored opens, lists, draws, exports and replays. `make.py` made the files."""

import gzip
import json
from pathlib import Path

import pytest

from cellctl.commissioning.checkout.points import points_of
from cellctl.config import load_map
from cellctl.journal import Filter, History, Journal
from cellctl.recording import files
from tests.cli.conftest import cli  # noqa: F401 (a fixture)
from tests.released.make import diagram

CELLS = sorted(path.parent for path in Path(__file__).parent.glob("*/*/journal.db.gz"))


@pytest.fixture(params=CELLS, ids=lambda cell: f"{cell.parent.name}-{cell.name}")
def cell(request, cli):  # noqa: F811
    """Return its folder, with its journal unpacked and upgraded in the current one."""
    Path("cellctl.db").write_bytes(gzip.decompress((request.param / "journal.db.gz").read_bytes()))
    assert cli("db", "upgrade").status == 0
    return request.param


@pytest.fixture
def run(cli):  # noqa: F811
    return cli


def said(cell):
    return json.loads(gzip.decompress((cell / "said.json.gz").read_bytes()))


def as_then(now, then):
    """Leave out the fields that the release did not have."""
    return [{key: new[key] for key in old} for new, old in zip(now, then, strict=True)]


def test_a_checkout_of_the_first_release_still_stands():
    points = points_of(load_map(Path(__file__).parent / "3d6d800/tending/io_map.yaml"))
    entry = "5330e782864447bd35b7e567bd843c01b9fc0849373548e3ef989926ee7d21f0"
    assert points["raw_closed"].entry == entry


def test_there_are_fixtures():
    assert len(CELLS) >= 7


def test_it_lists_as_it_did(cell, run):
    then = said(cell)
    assert as_then(run("cycles", "--json", "--phases").json, then["cycles"]) == then["cycles"]
    assert as_then(run("faults", "--json").json, then["faults"]) == then["faults"]
    assert run("report", "--json").json["faults"]["count"] == len(then["faults"])


def test_the_cycles_with_its_rejects_are_found(cell):
    with Journal.open("cellctl.db") as journal:
        events = journal.events()
    suspect = [each for each in events if each.data.get("condition") == "suspect"]
    expected = {each.cycle for each in suspect if each.data["owner"] in (None, "exception route")}
    with History.open(Path("cellctl.db").absolute()) as history:
        assert {cycle.id for cycle in history.cycles(50, wanted=Filter(rejected=True))} == expected


def test_it_draws_as_it_did(cell):
    then = said(cell)
    drawn = [diagram(Path("cellctl.db"), cycle["id"]) for cycle in then["cycles"]]
    assert json.loads(json.dumps(drawn)) == then["diagrams"]


def test_every_cycle_replays_identically(cell, run):
    result = run("replay", "--all", "--json", "--map", cell / "io_map.yaml").json
    assert (result["differences"], result["damaged"]) == ([], [])
    assert result["identical"] == len(said(cell)["cycles"])


def test_what_it_exported_replays_and_is_what_is_exported_today(cell, run):
    for old in cell.glob("*.cycle"):
        assert run("replay", old, "--map", cell / "io_map.yaml").status == 0
        then = files.load(old)
        for new in ("new.cycle", "new.vcd"):
            assert run("export", then.cycle.id, new, "--force").status == 0
        now = files.load(Path("new.cycle"))
        assert (now.start, list(now.steps), now.has_checks) == (then.start, list(then.steps), False)


def test_a_service_takes_up_where_it_left_off(cell):
    then = said(cell)
    with Journal.open("cellctl.db") as journal:
        [name] = journal.cells()
        restored = journal.claim(name, "simulated")
    still_open = [fault["id"] for fault in then["faults"] if fault["closed_at"] is None]
    assert [fault.id for fault, _ in restored.faults] == still_open
    assert restored.last_cycle == then["cycles"][-1]["id"]
    last_seen = {part for part in then["diagrams"][-1]["scenes"][-1][2] if part}
    assert last_seen & {part.id for part in restored.parts} or not last_seen


def test_an_old_file_that_was_unpacked_and_indented_is_the_same(tmp_path):
    old = CELLS[0] / "test_cycle_5.cycle"
    text = json.dumps(json.loads(gzip.decompress(old.read_bytes())), indent=2)
    (tmp_path / "read.cycle").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert list(files.load(tmp_path / "read.cycle").steps) == list(files.load(old).steps)
