"""A machine's figures, and the operations in a part's history."""

from datetime import UTC, datetime, timedelta

import pytest

from cellctl.journal import Journal, Run
from cellctl.model.parts.part import Part
from cellctl.model.steps.events import Kind
from cellctl.proving import Bench
from cellctl.reports.part import part_report
from tests.cli.conftest import cli  # noqa: F401 (a fixture)
from tests.support import TENDING


def lathe(figures):
    """Return its cycles, and the minutes that were planned, that it ran and that it waited."""
    [each] = figures["machines"]
    return each["cycles"], *(each[f"{name}_s"] / 60 for name in ("planned", "ran", "waited"))


@pytest.mark.parametrize("unit", [1, 10], ids=["in buckets", "in lulls"])
def test_a_machine_waits_for_the_robot_only_while_the_cell_runs(diary, unit):
    story = diary().machine(False, unit).state("execute", unit)
    story.machine(True, 3 * unit).machine(False, 2 * unit)
    story.state("suspended", unit, cause="starved").state("suspended", unit, cause="blocked")
    story.state("execute").machine(True, unit).state("held", unit).machine(False, unit)
    story.fault().wait(unit).state("stopped").close(1).machine(True, unit).machine(False)
    story.tell(Kind.MODE, mode="manual").state("execute").machine(True, unit).machine(False)
    report = story.report()
    assert lathe(report) == (2, 12 * unit, 5 * unit, 3 * unit)
    [each] = report["machines"]
    assert (each["utilisation"], each["waited_per_cycle_s"]) == (0.4167, 90 * unit)
    assert report["oee"]["planned_s"] == each["planned_s"]


def test_a_machine_is_followed_until_a_kill_and_not_counted_twice_after_it(diary):
    story = diary().machine(False).state("execute").machine(True, 2).alive().wait(30).restart()
    story.state("execute", 1).machine(True, 3).machine(False)
    assert lathe(story.report()) == (1, 5, 5, 0)
    assert lathe(story.report(story.now_us + 60_000_000)) == (1, 6, 5, 1)


def test_a_machines_time_is_split_at_midnight(diary):
    story = diary(at=datetime(2030, 1, 2, 23, 40, tzinfo=UTC))
    story.machine(False).state("execute").machine(True, 50).machine(False)
    assert [*map(lathe, story.report(by="day")["groups"])] == [(1, 20, 20, 0), (0, 30, 30, 0)]


def test_a_custody_event_of_an_older_release_has_no_operations(diary):
    old = Part(1, "infeed").to_json()
    del old["operations"], old["begun"]
    story = diary().tell(Kind.CUSTODY, **old, change="updated", reason="it arrived")
    story.flush()
    with story.journal.tallies(every_cell=True) as cells:
        part = part_report(cells, 1, None)["part"]
    assert (part["operations"], part["history"][0]["text"]) == (
        [],
        "In the infeed (raw): it arrived",
    )


def test_the_tending_cell_is_reported_as_the_simulator_ran_it(cli):  # noqa: F811
    bench, edges = Bench(TENDING), []
    bench.world.on("in_cycle", lambda on: edges.append(on))
    bench.run_for(1)
    bench.start()
    began_us = bench._now_us
    bench.run_until(lambda: len(edges) == 5)  # the third part has been started
    bench.run_for(0.5)
    bench.command("hold")
    held_us, parts = bench._now_us, bench._remembered().parts
    with Journal.open("cellctl.db", create=True) as journal:
        journal.claim("tending", "simulated")
        journal.begin_run(Run("0.1.0", str(TENDING), TENDING.read_text(), None, None))
        noon = datetime(2030, 1, 2, 12, tzinfo=UTC)
        journal.write([(s, noon + timedelta(microseconds=s.frame.now_us)) for s in bench._steps])

    # Two cycles of the map's 6 s and 0.5 s of a third, less the 0.1 s in which a start is proved.
    ran_s, planned_s = 12.4, (held_us - began_us) / 1e6
    [each] = cli("report", "--json").json["machines"]
    assert (each["cycles"], each["ran_s"], each["waited_s"]) == pytest.approx(
        (3, ran_s, planned_s - ran_s), abs=0.06
    )
    assert each["utilisation"] == pytest.approx(ran_s / planned_s, abs=0.005)
    assert "UTILISATION %" in cli("report").out
    assert "tending,lathe," in cli("report", "--section", "machines", "--csv").out

    first = cli("report", "--json", "--part", "1").json["part"]
    texts = " ".join(line["text"] for line in first["history"])
    assert first["operations"] == ["lathe"]
    assert "chuck (in_process, lathe begun)" in texts
    assert "chuck (finished, through lathe)" in texts

    with Journal.open("cellctl.db") as journal:
        restored = journal.claim("tending", "simulated").parts
    assert restored == parts
    worked = {part.owner: (part.operations, part.begun) for part in restored}
    assert (worked["chuck"], worked["done"]) == (((), "lathe"), (("lathe",), ""))
