"""A part keeps its serial number and its measurements, and never those of the part before it."""

from itertools import count

import pytest

from cellctl.sequences import Gauge, deliver, fetch, measure
from tests.engine.equipment.tray.trays import MAP
from tests.support import Rig, cell_map, once

GAUGE = Gauge("ask", "answered", {"serial": "code", "bore_mm": "bore"}, pose="home")
MARKER = Gauge("ask", "answered", {"serial": "code"}, marks=True)


def gauging(gauge=GAUGE, *, codes=None, late_ms=0, **limits):
    """The gauge raises done after 200 ms, and writes its results `late_ms` after that."""

    async def main(cell):
        await fetch(cell, cell.station("a"), cell.gripper("hand"))
        await measure(cell, gauge, cell.gripper("hand"), **limits)
        await deliver(cell, cell.station("a"), cell.gripper("hand"))

    cell, bores = Rig(main, cell_map(path=MAP)), count(20)
    texts = iter(codes or (f"S{number}" for number in count(1)))
    cell.world.supply("code", lambda: next(texts), when="ask", after_ms=200 + late_ms)
    cell.world.supply("bore", lambda: next(bores), when="ask", after_ms=200 + late_ms)
    cell.start()
    return cell


def gone(cell):
    events = [e for e in cell.events("custody") if e["change"] in ("delivered", "rejected")]
    return [(e["change"], e.get("serial"), *dict(e.get("readings", ())).values()) for e in events]


@pytest.mark.parametrize("late_ms", [-50, 10, 80])
def test_each_part_gets_its_own_result_even_if_done_rises_early(late_ms):
    cell = gauging(late_ms=late_ms)
    cell.run_cycles(3)

    assert gone(cell) == [("delivered", f"S{n}", 19 + n) for n in (1, 2, 3)]
    assert not any(cell.replay())


@pytest.mark.parametrize("failure", ["stuck_on", "chatter"])
def test_a_done_that_is_not_about_this_part_is_not_believed(failure):
    cell = gauging()
    cell.run_cycles(1)
    cell.world.inject(failure, "answered")

    assert cell.run_to_fault().code == "condition_not_met"
    assert (cell.part("hand").serial, dict(cell.part("hand").data)) == ("", {})


def test_a_part_outside_its_limits_or_without_a_code_is_rejected():
    cell = gauging(codes=["A", "", "C"], bore_mm=(20.5, 25))
    cell.run_cycles(3)

    assert gone(cell) == [("rejected", "A", 20), ("rejected", None, 21), ("delivered", "C", 22)]


def test_three_failures_in_a_row_hold_the_cell_and_a_pass_begins_the_count_again():
    cell = gauging(codes=["", "", "C", "", "", "", "G"])

    assert "in a row have failed on serial or bore_mm (3)" in cell.run_to_fault().message
    assert [end[0] for end in gone(cell)] == [*["rejected"] * 2, "delivered", *["rejected"] * 2]
    cell.recover()
    cell.run_cycles(2)
    assert (gone(cell)[-1][:2], len(cell.faults)) == (("delivered", "G"), 1)


def test_after_a_hold_a_gauge_is_asked_again_and_a_marker_is_not():
    endings = []
    for gauge in (GAUGE, MARKER):
        cell = gauging(gauge)
        cell.run_until(lambda: cell.world.get("ask"))  # noqa: B023
        cell.command("hold")
        cell.run_for(1)
        cell.command("unhold")
        cell.run_cycles(1)
        endings += [(cell.writes("ask").count(True), *gone(cell))]

    assert endings == [(2, ("delivered", "S2", 21)), (1, ("rejected", None))]


@pytest.mark.parametrize("power_cut", [False, True])
def test_a_duplicate_serial_stops_the_cell_before_its_part_moves_on(power_cut):
    cell = gauging(codes=["A", "A", "B", "C"])
    cell.run_cycles(1)
    if power_cut:  # just as the journal has stored it
        cell.run_until(lambda: cell.part("hand") and cell.part("hand").serial)
        cell._is_safely_logged = lambda step: True
        cell.restart(power_cut=True)
    else:
        cell.run_to_fault()

    assert (cell.codes[0], cell.state, cell.world.delivered) == ("duplicate_serial", "stopped", 1)
    cell.attend(1)
    assert gone(cell)[:2] == [("delivered", "A", 20), ("rejected", "A", 21)]
    assert power_cut or not any(cell.replay())


def test_no_part_moves_while_the_disk_has_not_checked_its_serial():
    async def program(cell):
        part = await fetch(cell, cell.station("a"), cell.gripper("hand"))
        rig._disk_stalled = True
        cell.record(part, serial=7)
        await cell.move("home")

    rig = Rig(once(program), cell_map(path=MAP)).started()
    rig.run_for(5)

    assert (rig.status.robot_at, rig.part("hand").serial) == ("a_up", "7")


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ({"serial": "B"}, 'part 1 is "A", so it cannot be "B" too'),
        ({"serial": " "}, "a serial is"),
        ({"serial": True}, "a serial is"),
        ({"bore": float("nan")}, '"bore" of cell.record is a finite number'),
        ({"bores": [1, 2]}, '"bores" of cell.record'),
        ({f"v{n}": n for n in range(51)}, "at most 50 values"),
    ],
)
def test_what_cannot_be_kept_is_refused_and_changes_nothing(values, why):
    async def program(cell):
        part = await fetch(cell, cell.station("a"), cell.gripper("hand"))
        cell.record(part, serial="A", ok=True)
        cell.record(part, **values)

    cell = Rig(once(program), cell_map(path=MAP)).started()

    assert why in cell.run_to_fault().message
    assert (cell.part("hand").serial, dict(cell.part("hand").data)) == ("A", {"ok": True})
