import errno
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cellctl import __version__
from cellctl.examples.catalogue import EXAMPLES
from cellctl.model.devices import OpcUaDevice
from cellctl.model.equipment.margin import Lift, Margin
from cellctl.model.errors import InputError
from cellctl.model.settings.acceptance import Acceptance
from cellctl.proving.record import to_json, write_record
from cellctl.proving.trials.results import Failure, Harm, Outcome, Report, Result, Trap, TrialStep
from tests.support import TENDING, cell_map

NAMES = ["acceptance.html", "acceptance.json", "acceptance.xml"]
STUCK = Failure("stuck_off", "chuck_prox", "PX304 chuck part stuck off")
DROP = Failure("drop", "raw", "raw gripper drops its part")
TRAP = Trap("part_missing", "Part missing at chuck", "unload, approach", "unloading.py:21", 2000)


def result(failure, step, outcome, **more):
    key = f"{failure.kind}:{failure.target}@{step}"
    return Result(id=key, failures=[failure], step=step, outcome=outcome, **more)


HARMLESS = result(STUCK, 1, Outcome.HARMLESS)
TRAPPED = result(STUCK, 2, Outcome.TRAPPED, trap=TRAP)
MISSED = result(
    STUCK,
    3,
    Outcome.MISSED,
    harms=[Harm.COLLISION, Harm.WRONG_LEDGER],
    story="A second part is loaded into the chuck.",
    advice="Check the air seat first.",
)
RECOVERED = result(DROP, 1, Outcome.RECOVERED)
ACCEPTED = result(
    DROP,
    2,
    Outcome.MISSED,
    harms=[Harm.SILENT_LOSS],
    story="The part falls unseen.",
    unavoidable=True,
    accepted="A tray catches it.",
)
UNFIRED = result(DROP, 3, Outcome.UNFIRED)
EVERY = [HARMLESS, TRAPPED, MISSED, RECOVERED, ACCEPTED, UNFIRED]


def tending(**changes):
    return replace(cell_map(path=TENDING), **changes)


def steps(count):
    return [TrialStep(n, "load, descend", f"move to pose {n}") for n in range(1, count + 1)]


def report(results=EVERY, **changes):
    plain = Report(
        cellmap=tending(acceptance=Acceptance()),
        fingerprint="5e" * 32,
        seed=7,
        complete=True,
        steps=steps(3),
        results=results,
        runs=4,
        cycle_ms=1500,
        phases_ms={"approach": 1000, "grip": 250},
        proofs={"pickup": 2},
        unmodelled=["in_cycle"],
        unused_accepts=["jam:raw@9"],
    )
    return replace(plain, **changes)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(re.sub(r"<style>.*?</style>", "", source, flags=re.DOTALL))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        # The lines of a template are broken and indented, which a browser does not show.
        self.text += re.sub(r"\n\s*", " ", data) if data.strip() or data == " " else ""

    @property
    def cells(self):
        return [(a["href"], a["x"]) for tag, a in self.elements if tag == "use" and "x" in a]


@pytest.fixture
def written(tmp_path):
    return lambda report: [p.read_text(encoding="utf-8") for p in write_record(report, tmp_path)]


@pytest.fixture
def page(written):
    return lambda *results, **changes: Page(written(report(*results, **changes))[0])


def test_the_json_counts_scenarios_by_outcome_and_by_harm():
    assert {k: v for k, v in to_json(report()).items() if not isinstance(v, list | dict)} == {
        "kind": "cellctl acceptance record",
        "format": 1,
        "simulated": True,
        "cell": "tending",
        "fingerprint": "5e" * 32,
        "version": __version__,
        "seed": 7,
        "complete": True,
        "passed": False,
        "verdict": "failed",
        "scenarios": 5,
        "unfired": 1,
        "runs": 4,
        "harmless": 1,
        "latent": 0,
        "recovered": 1,
        "trapped": 1,
        "missed": 2,
        "accepted_misses": 1,
        "unavoidable_misses": 1,
        "collisions": 1,
        "silent_losses": 1,
        "air_carried": 0,
        "wrong_ledgers": 1,
        "silent_stalls": 0,
        "dead_ends": 0,
        "cycle_ms": 1500,
    }


def test_a_result_has_every_key_whatever_its_outcome():
    assert to_json(report([TRAPPED]))["results"] == [
        {
            "id": "stuck_off:chuck_prox@2",
            "failures": [{"kind": "stuck_off", "target": "chuck_prox", "text": STUCK.text}],
            "step": 2,
            "outcome": "trapped",
            "trap": {
                "code": "part_missing",
                "message": "Part missing at chuck",
                "step": "unload, approach",
                "line": "unloading.py:21",
                "after_ms": 2000,
            },
            "harms": [],
            "story": None,
            "advice": None,
            "unavoidable": False,
            "accepted": None,
        }
    ]


def test_the_json_file_holds_what_to_json_returns(written):
    assert json.loads(written(report())[1]) == to_json(report())


def test_junit_fails_a_miss_and_skips_what_is_accepted_or_unfired(written):
    suite = ElementTree.fromstring(written(report())[2]).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["6", "1", "2"]
    cases = {case.get("name"): case[0] for case in suite.iter("testcase")}
    assert {key: end.tag for key, end in cases.items() if end.tag != "system-out"} == {
        MISSED.id: "failure",
        ACCEPTED.id: "skipped",
        UNFIRED.id: "skipped",
    }
    assert cases[MISSED.id].get("message") == MISSED.story
    assert MISSED.advice in cases[MISSED.id].text
    assert ACCEPTED.accepted in cases[ACCEPTED.id].get("message")


@pytest.mark.parametrize(
    ("results", "complete", "headline", "acceptance"),
    [
        ([TRAPPED], True, "Passed in simulation1 failure scenario ", True),
        ([TRAPPED, ACCEPTED], True, "Passed in simulation, with 1 accepted miss", True),
        (EVERY, True, "Failed in simulation", False),
        (EVERY, False, "Failed in simulation", False),
        ([TRAPPED], False, "No acceptance: a partial trial", False),
        ([UNFIRED], True, "No acceptance: no failure fired", False),
    ],
)
def test_only_a_complete_pass_is_an_acceptance(page, results, complete, headline, acceptance):
    text = page(results, complete=complete).text
    assert headline in text[:200]
    assert ("Signing accepts" in text) is acceptance


def test_the_page_tells_each_miss_and_each_gap(page):
    text = page().text
    for told in (MISSED.story, MISSED.advice, ACCEPTED.accepted, "Unavoidable", "jam:raw@9"):
        assert told in text
    assert "lathe in cycle, cnc discrete:6" in text
    assert "raw gripper drops its part: step 3" in text


def test_unfired_steps_are_given_as_spans(page):
    unfired = [result(DROP, step, Outcome.UNFIRED) for step in (1, 2, 3, 7)]
    assert "steps 1 to 3, 7" in page(unfired, steps=steps(7)).text


def test_the_matrix_has_a_mark_for_each_scenario_under_its_step(page):
    shapes, columns = zip(*page().cells, strict=True)
    assert shapes == ("#harmless", "#trapped", "#missed", "#recovered", "#accepted", "#unfired")
    assert columns[:3] == columns[3:]
    assert len(set(columns)) == 3


def test_a_long_cycle_is_split_over_matrices_and_loses_no_step(page):
    shown = page([result(DROP, n, Outcome.HARMLESS) for n in range(1, 96)], steps=steps(95))
    assert len(shown.cells) == 95
    assert shown.elements.count(("table", {"class": "matrix"})) == 3


def test_random_scenarios_get_a_table_and_no_matrix(page):
    shown = page([replace(TRAPPED, id="random:7:1", step=None, failures=[STUCK, DROP])])
    assert not shown.cells
    assert f"random:7:1{STUCK.text}{DROP.text}Trapped" in shown.text


def test_what_the_map_leaves_out_is_shown_as_not_stated(page):
    said = Acceptance(part="Steel blank", hazards=("Sharp chips",))
    text = page(cellmap=tending(acceptance=said)).text
    assert "Geometry and surfaceSteel blank" in text
    assert "Sharp chips" in text
    assert "Pickup datumnot stated" in text
    assert "Open dependenciesnot stated" in text


def test_disposition_follows_the_reject_route(page):
    assert "Released only overchute" in page().text
    assert "no reject route" in page(cellmap=tending(reject=None)).text


@pytest.mark.parametrize(
    ("force_n", "told"), [(20, "Holds 16.00 N"), (5, "infeed needs 6.11 N: too weak to lift")]
)
def test_a_grip_margin_is_set_against_each_lift(page, force_n, told):
    cellmap = tending()
    margin = Margin(mass_kg=0.5, force_n=force_n, friction=0.4)
    nest = replace(cellmap.nests["infeed"], lift=Lift(height_mm=400, ms=1000))
    station = replace(cellmap.stations["infeed"], nests={"infeed": nest})
    cellmap = tending(
        tools={"raw": replace(cellmap.grippers["raw"], margin=margin)},
        stations={"infeed": station},
        machines={},
    )
    assert told in page(cellmap=cellmap).text


def test_a_camera_is_listed_among_the_devices(page):
    assert "cameraHTTP" in page(cellmap=cell_map(path=EXAMPLES["stacking"].io_map)).text


def test_a_trial_of_nothing_still_has_a_record(page):
    assert "No acceptance" in page([], steps=[], phases_ms={}, proofs={}).text


def test_the_page_needs_nothing_else(written):
    html = written(report())[0]
    assert not re.search(r"<script|<link|<img|src=|url\(|@import|href=\"[^#]", html)


def test_text_stays_text_whatever_it_holds(written):
    odd = "<em a='1'>\"&amp; ]]> --> Größe 治具"
    raw = odd + "\x00\x1b\ud800\uffff"
    miss = result(Failure(raw, raw, raw), 1, Outcome.MISSED, story=raw, advice=raw)
    trapped = replace(TRAPPED, trap=Trap(raw, raw, raw, raw, 1))
    cellmap = tending(cell=raw, acceptance=Acceptance(part=raw, hazards=(raw,)))
    results = [miss, replace(ACCEPTED, accepted=raw), trapped]
    html, data, xml = written(report(results, cellmap=cellmap, phases_ms={raw: 1}))
    assert "<em" not in html
    assert odd in Page(html).text
    assert json.loads(data)["cell"] == raw
    assert ElementTree.fromstring(xml).find(".//failure").get("message").startswith(odd)


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("No such file: '/home/private one/cell/a.csv'", "No such file: 'a.csv'"),
        (r"No such file: 'C:\\Users\\private one\\a.csv'", "No such file: 'a.csv'"),
        ("raised in /home/private/program.py:3", "raised in program.py:3"),
        ("I/O at 5 mm/s, open / shut, 'a'/'b'", "I/O at 5 mm/s, open / shut, 'a'/'b'"),
    ],
)
def test_no_path_or_login_is_recorded(written, message, kept):
    plc = OpcUaDevice(
        name="plc",
        url="opc.tcp://private:4840",
        user="private",
        password_env="private",
        private_key=Path("/private/key.pem"),
    )
    cellmap = tending(
        path=Path("/private/io_map.yaml"),
        text="# private",
        program="/private/program.py:main",
        devices={"plc": plc},
    )
    files = written(
        report([replace(TRAPPED, trap=replace(TRAP, message=message))], cellmap=cellmap)
    )
    assert not any("private" in text for text in files)
    assert json.loads(files[1])["results"][0]["trap"]["message"] == kept


def test_the_folder_is_made_and_an_earlier_record_replaced(tmp_path):
    folder = tmp_path / "new" / "record"
    write_record(report(seed=1), folder)
    assert write_record(report(seed=2), folder) == [folder / name for name in NAMES]
    assert sorted(path.name for path in folder.iterdir()) == NAMES
    assert json.loads((folder / "acceptance.json").read_bytes())["seed"] == 2


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"my cellctl acceptance record"])
def test_a_file_that_is_not_a_record_is_kept_and_nothing_is_written(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is not a cellctl acceptance record"):
        write_record(report(), tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: content}


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="out: a file is in the way"):
        write_record(report(), tmp_path / "out")


def test_a_full_disk_leaves_the_earlier_record_whole(tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in write_record(report(seed=1), tmp_path)}
    write = Path.write_bytes

    def fill_up(path, data):
        write(path, data[:10])
        if "xml" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(InputError, match=r"cannot write .*: No space left on device$"):
        write_record(report(seed=2), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_nest_is_recorded_with_its_sensors_access_and_limits(page):
    guarded = "parts_leave: true", "parts_leave: true\n    access: {door_shut: off}"
    picky = "pick: outfeed_at", "pick: outfeed_at\n    accepts: [finished]\n    requires: [lathe]"
    text = page(cellmap=cell_map(guarded, picky, path=TENDING)).text
    assert "seatedPS305 air seat, cnc discrete:5" in text
    assert "access if OFFLS301 door shut" in text
    assert "Window ±2 mm" in text
    assert "Takes finished partsRequires lathe" in text


def test_machines_and_interlocks_are_recorded(written):
    blower = "outputs:\n", 'outputs:\n  air: {device: plc, address: "coil:9", on_stop: off}\n'
    always = "interlocks: {air: {on_if: {door_shut: on}, robot_clear_of: [lathe]}}"
    rules = (
        "\nreject:",
        f"\n{always}\nmanual_interlocks: {{air: {{off_if: {{alarm: off}}}}}}\nreject:",
    )
    html, text, _ = written(report(cellmap=cell_map(blower, rules, path=TENDING)))
    tested, shown = json.loads(text)["configuration"], Page(html).text
    [lathe] = tested["machines"]
    assert (lathe["nests"], lathe["inside"]) == (["chuck"], ["chuck_at", "chuck_front"])
    assert (lathe["signals"]["running"], lathe["door"]["travel_ms"]) == ("in_cycle", 2000)
    assert [[*each.values()] for each in tested["interlocks"]] == [
        ["air", False, {"door_shut": True}, {}, ["lathe"]],
        ["air", True, {}, {"alarm": False}, []],
    ]
    assert "door closedLS301 door shut" in shown
    assert "On only with the robot clear of the latheIn every mode" in shown


def test_trays_recipes_and_settings_are_recorded_with_the_recipe_of_each_step(written):
    under = [replace(step, recipe="P100" if step.number < 3 else "P300") for step in steps(3)]
    mills = cell_map(path=EXAMPLES["mills"].io_map)
    html, text, _ = written(report([HARMLESS, RECOVERED, MISSED], cellmap=mills, steps=under))
    record, shown = json.loads(text), Page(html).text
    tested = record["configuration"]
    assert [step["recipe"] for step in record["steps"]] == ["P100", "P100", "P300"]
    assert tested["nests"][0]["tray"]["grid"] == {"rows": 4, "columns": 6, "pitch_mm": [90, 70]}
    assert tested["recipes"][2]["values"] == {"bore_mm": [31.9, 32.1]}
    assert [each["role"] for each in tested["settings"]] == ["operator", "engineer"]
    assert "left: 3 by 4 pockets, 135 by 100 mm apart" in shown
    assert "Regrip: unloaded by flip_under" in shown
    assert "a whole number from 1 to 9999" in shown
    assert re.findall(r"(P\d00)\s*Not tried", shown) == ["P200"]
    assert re.findall(r"Under recipe (P\d00)", shown) == ["P100", "P300"] * 2  # matrices and steps
    assert shown.count("This one met only those that could end") == 1
    # Nothing was dropped under P300, so its matrix has no such row.
    assert [m.count(DROP.text + '"') for m in html.split('class="matrix"')[1:]] == [1, 0]


def test_tables_cups_and_joinings_are_recorded(written):
    html, text, _ = written(report(cellmap=cell_map(path=EXAMPLES["dial"].io_map)))
    tested, shown = json.loads(text)["configuration"], Page(html).text
    assert tested["indexers"][0]["signals"] == {"index": "turn", "in_position": "locked"}
    assert tested["tools"][0]["cups"] == ["head.1", "head.2", "head.3", "head.4"]
    assert "position 2fit.1, fit.2, fit.3, fit.4" in shown
    assert "one of 4 cups of the head" in shown
    assert "Joins its part to that in the fit position 1, as assembly" in shown
    assert "Under recipe" not in shown
