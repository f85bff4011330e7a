"""Finding a part, exporting a run of them, and figures by recipe."""

import csv
import io
import json
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
from fastapi import FastAPI

from cellctl.hmi.routes.reports import report_routes
from cellctl.model.steps.events import Kind
from cellctl.reports import export
from cellctl.reports.part import MOST_LEVELS
from tests.cli.conftest import cli
from tests.plant.cells import AWKWARD, assert_copied
from tests.plant.conftest import drain, plant_url, postgres
from tests.reports.diary import Diary, minutes

__all__ = ["cli", "drain", "plant_url", "postgres"]

HOUSING = {"serial": "H-007", "recipe": "P100", "batch": 1, "origin": "blanks.3"}
MADE = {"operations": ("turn", "mill"), "machines": ("lathe", "vmc"), "condition": "finished"}


def choose(story, recipe):
    return story.tell(Kind.KEPT, key="recipe", value=recipe, reason="")


def make_parts(story):
    """Two minutes of P100, which make an assembly; a stop; then nine of P200, with a reject."""
    choose(story, "P100").state("execute").begin()
    story.part(1, "press", "recorded", **HOUSING, readings=(("bore_mm", 20.013),))
    story.part(2, "gripper", "recorded", serial="B-1", recipe="P100", batch=1).wait(2)
    story.part(2, None, "joined", serial="B-1", recipe="P100", batch=1, joined_to=1)
    story.part(3, "blanks", "updated").part(3, None, "not_found", uncertain=True)
    readings = (("bore_mm", 20.013), ("ok", False), ("offset", -0.5))
    whole = HOUSING | MADE | {"components": (2,), "readings": readings}
    story.part(1, None, "delivered", **whole, pocket="left.7")
    story.end().fault().state("stopped", 10)
    choose(story, "P200").acknowledge(1).close(1).state("execute")
    p200 = {"recipe": "P200", "batch": 2}
    for number, serial, condition in (4, "H-007", "finished"), (5, AWKWARD, "suspect"):
        said = {"serial": serial, "readings": (("=note", "=1+1"), ("batch", "x"))}
        story.begin().part(number, "gripper", "recorded", **said, **p200).wait(4.5)
        story.part(number, None, "delivered", **said, **p200, condition=condition).end()
    story.part(6, "gripper", "recorded", serial="H-008", **p200).state("stopped").flush()
    return story


@pytest.fixture
def story(diary):
    return make_parts(diary())


@pytest.fixture
def report(story, cli):
    return lambda *flags: cli("report", *flags, "--db", story.journal.path)


def rows(text):
    assert text[0] == "\ufeff"
    return list(csv.DictReader(io.StringIO(text[1:])))


def test_a_serial_number_finds_every_part_that_has_it_with_its_components(report):
    found = report("--serial", "H-007", "--json").json
    first, second = found["parts"]
    assert (first["id"], second["id"], found["notes"]) == (
        1,
        4,
        ["2 parts have this serial number."],
    )
    assert {name: first[name] for name in HOUSING} == HOUSING
    assert first["data"] == {"bore_mm": 20.013, "ok": False, "offset": -0.5}
    assert (first["operations"], first["machines"]) == (["turn", "mill"], ["lathe", "vmc"])
    assert (first["outcome"], first["pocket"], first["joined_to"]) == ("delivered", "left.7", None)
    [bush] = first["components"]
    assert (bush["outcome"], bush["joined_to"]) == ("joined", {"id": 1, "serial": "H-007"})
    assert [line["owner"] for line in bush["history"]] == ["gripper", None]
    assert report("--part", "2", "--json").json["part"] == bush
    assert report("--serial", " H-008 ", "--json").json["parts"][0]["outcome"] is None


def test_a_history_is_printed_and_saved_with_its_values_unrounded(report):
    lines = [" ".join(line.split()) for line in report("--serial", "H-007").out.splitlines()]
    titles = [line for line in lines if line.startswith("Part ")]
    assert titles == ["Part 1 of lathe-1", "Part 2 of lathe-1", "Part 4 of lathe-1"]
    facts = {"bore_mm 20.013", "ok False", "components part 2 (B-1)", "joined to part 1 (H-007)"}
    assert facts <= set(lines)
    saved = rows(report("--serial", "H-007", "--csv").out)
    facts = {(row["part"], row["fact"], row["value"]) for row in saved}
    assert {("1", "bore_mm", "20.013"), ("2", "serial", "B-1"), ("4", "'=note", "'=1+1")} <= facts


def test_a_long_chain_of_components_is_cut_with_a_note(diary, cli):
    story, last = diary(), MOST_LEVELS + 2
    for number in range(1, last + 1):
        story.part(number, "press", "updated", components=(number - 1,) if number > 1 else ())
    story.flush(at_a_time=50)
    notes = cli("report", "--part", last, "--json", "--db", story.journal.path).json["notes"]
    assert notes == ["The components of part 2 are left out; ask for that part."]


def test_an_export_has_a_row_for_each_part_that_left_and_a_column_for_each_value(report):
    assert report("--parts").out.split("\r\n") == [
        "\ufeffcell,part,serial,outcome,left_at,recipe,batch,operations,machines,origin,pocket,"
        "components,joined_to,simulated,bore_mm,ok,offset,'=note,data.batch",
        "lathe-1,1,H-007,delivered,2030-01-02 12:02:00,P100,1,turn mill,lathe vmc,blanks.3,left.7,"
        "2,,no,20.013,False,-0.5,,",
        "lathe-1,2,B-1,joined,2030-01-02 12:02:00,P100,1,,,,,,1,no,,,,,",
        "lathe-1,4,H-007,delivered,2030-01-02 12:16:30,P200,2,,,,,,,no,,,,'=1+1,x",
        'lathe-1,5,"50% \'o""k\';     ü 🙂",rejected,2030-01-02 12:21:00,P200,2,'
        ",,,,,,no,,,,'=1+1,x",
        "",
    ]


@pytest.mark.parametrize(
    ("flags", "parts"),
    [
        ("--recipe P100", "12"),
        ("--batch 2", "45"),
        ("--from 2030-01-02T12:05 --to 2030-01-02T12:20", "4"),
        ("--from 2030-01-02T13:20 --tz Europe/Berlin", "5"),
        ("--month 2030-01", "1245"),
        ("--recipe P100 --batch 2", ""),
    ],
)
def test_an_export_takes_a_period_a_recipe_or_a_batch(report, monkeypatch, flags, parts):
    monkeypatch.setattr(export, "PAGE_PARTS", 1)
    done = report("--parts", *flags.split())
    assert "".join(row["part"] for row in rows(done.out)) == parts
    assert ("bore_mm" in done.out, "No such part" in done.err) == ("1" in parts, not parts)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--serial h-007", 'No part has the serial number "h-007"'),
        ("--serial=", 'No part has the serial number ""'),
        ("--serial H-007 --month 2030-01", "whole history"),
        ("--batch 1", "go with --parts"),
        ("--parts --json", "prints CSV"),
        ("--parts --shift last", "No shifts are known"),
    ],
)
def test_bad_input_is_named(report, flags, words):
    assert words in report(*flags.split()).refusal


def test_figures_are_grouped_by_recipe_and_add_up_to_the_whole(story):
    story.wait(3)
    made = story.report(story.now_us, by="recipe")
    p100, p200 = made["groups"]
    assert (p100["label"], p200["label"]) == ("P100", "P200")
    assert minutes(p100) == {"running": 2, "faulted": 10}
    assert minutes(p200) == {"running": 9, "stopped": 3}
    assert p100["oee"]["parts"] == {"delivered": 1, "rejected": 0, "removed": 0}
    assert p200["oee"]["parts"] == {"delivered": 1, "rejected": 1, "removed": 0}
    assert [each["oee"]["quality"] for each in (p100, p200, made)] == [1, 0.5, 0.6667]
    assert [each["times"]["cycle"]["p50_s"] for each in (p100, p200)] == [120, 270]
    assert [each["oee"]["performance"] for each in (p100, p200, made)] == [1, 1, 1]
    assert "120 s for P100, 270 s for P200" in made["notes"][0]
    assert [each["acknowledge"]["count"] for each in (p100, p200)] == [1, 0]
    assert made["oee"] == story.report(story.now_us)["oee"]


def test_a_part_counts_under_the_recipe_that_it_was_begun_under(diary):
    story = diary().state("execute", 1).part(1, None, "delivered")
    choose(story, "P200").part(2, None, "delivered", recipe="P100").restart().state("execute", 1)
    groups = story.state("stopped").report(by="recipe")["groups"]
    made = {each["label"]: (each["oee"]["parts"]["delivered"], minutes(each)) for each in groups}
    assert made == {"no recipe": (1, {"running": 1}), "P100": (1, {}), "P200": (0, {"running": 1})}


async def test_the_routes_find_a_part_and_stream_an_export(story, monkeypatch):
    monkeypatch.setattr(export, "PAGE_PARTS", 1)

    async def run_aside(function, *args):
        answer = json.dumps(function(*args)).encode()
        story.part(6, None, "delivered").flush()  # too late for an export that has begun
        return answer

    story.part(7, None, "delivered").flush()
    backend = SimpleNamespace(
        journal_path=lambda: story.journal.path, now_us=lambda: story.now_us, run_aside=run_aside
    )
    app = FastAPI()
    app.include_router(report_routes(backend))
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1/api") as client:
        saved = await client.get("/parts")
        assert [row["part"] for row in rows(saved.content.decode())] == [*"12457"]
        assert saved.headers["Content-Disposition"] == 'attachment; filename="parts.csv"'
        found = (await client.get("/report?serial=H-007&with_csv=true")).json()
        assert ([each["id"] for each in found["parts"]], [*found["csv"]]) == ([1, 4], ["part"])
        answers = {
            "report?serial=1": 404,
            "report?serial=H-007&part=1": 422,
            "report?by=recipe": 200,
            f"parts?batch={10**30}": 200,
            "parts?shift=this": 422,
            "parts?month=May": 422,
        }
        assert {path: (await client.get(path)).status_code for path in answers} == answers


def test_the_plant_finds_and_exports_the_parts_of_every_cell(tmp_path, plant_url, drain, cli):
    for name in "lathe-1", "mill":
        story = Diary(path := tmp_path / f"{name}.db", cell=name)
        with closing(story.journal):
            make_parts(story)
        drain(SimpleNamespace(path=path))
    assert_copied(plant_url, path)
    for flags in ["--parts"], ["--by", "recipe", "--json"], ["--serial", AWKWARD, "--json"]:
        own = cli("report", *flags, "--db", path).out
        assert cli("report", *flags, "--db", plant_url, "--cell", "mill").out == own != ""
    found = cli("report", "--serial", "B-1", "--json", "--db", plant_url).json["parts"]
    assert [(each["cell"], each["id"]) for each in found] == [("lathe-1", 2), ("mill", 2)]
    saved = rows(cli("report", "--parts", "--batch", "2", "--db", plant_url).out)
    assert [row["cell"] for row in saved] == ["lathe-1", "lathe-1", "mill", "mill"]
