"""A recording leaves noise out, and still replays exactly and draws what matters."""

import random

import pytest

from cellctl.checks import between, on
from cellctl.proving.playback.building import play_back
from tests.engine.manual.test_manual import manual
from tests.sequences.cells import cell_with
from tests.support import Rig, cell_map, seeds, transfer

SCAN_S = 0.01


def guarded_wait(low=5, high=7):
    async def main(cell):
        async with cell.watching(between("bar", low, high)):
            await cell.suspend_until(on("a"), reason="Nothing to do")
        await cell.ensure(on("b"), within_ms=0)

    return main


def jitter(rig, seconds, around=6.0, seed=0):
    """Change `bar` on every scan, and return what it was."""
    noise, values = random.Random(seed), []
    for scan in range(round(seconds / SCAN_S)):
        values.append(round(around + noise.randint(1, 9) * (-1) ** scan / 100, 2))
        rig.world.set("bar", values[-1])
        rig.run_for(SCAN_S)
    return values


def waiting(program=None):
    rig = Rig(program or guarded_wait())
    rig.world.set("bar", 6.0)
    return rig.started()


def trace(rig, name):
    traces = play_back(rig.recordings()[0]).traces
    return next(each.changes for each in traces if each.signal.name == name)


def test_each_doubling_of_a_noisy_wait_adds_only_a_few_steps():
    rig, counts = waiting(), []
    for seconds in (30, 30, 60):
        jitter(rig, seconds)
        counts.append(len(rig.recorded_steps()))
    # A doubling has about 70 stretches, each with its first step, its highest and its lowest.
    assert (counts[1] - counts[0], counts[2] - counts[1]) == pytest.approx((210, 210), abs=25)
    assert rig.replay() == [None]


def test_a_spike_is_drawn_and_trips_a_stricter_watch_in_replay():
    rig = waiting()
    jitter(rig, 60.05)
    rig.world.set("bar", 6.8)
    rig.run_for(SCAN_S)
    jitter(rig, 10)
    rig.command("stop")
    spike = max(trace(rig, "bar"), key=lambda change: change.value)
    assert (spike.value, spike.at_us) == (6.8, pytest.approx(60_050_000, abs=20_000))
    assert rig.replay(guarded_wait(high=6.9)) == [None]
    stricter = rig.replay(guarded_wait(high=6.5))[0]
    assert (stricter.at_s, stricter.replayed[:7]) == (spike.at_us / 1e6, "FAULT 1")


def test_an_input_that_no_check_looks_at_costs_less_and_keeps_its_spike():
    rig = waiting(lambda cell: cell.wait(on("a")))
    jitter(rig, 30.05)
    rig.world.set("bar", 1.5)
    rig.run_for(SCAN_S)
    jitter(rig, 30)
    rig.command("stop")
    assert len(rig.recorded_steps()) < 320  # of 6,000
    assert min(change.value for change in trace(rig, "bar")) == 1.5


def test_every_reading_is_kept_for_five_seconds_on_each_side_of_a_fault():
    rig = waiting()
    before = jitter(rig, 60)
    rig.world.set("a", True)
    after = jitter(rig, 20)
    assert rig.codes == ["condition_not_met"]
    drawn = [change.value for change in trace(rig, "bar")]
    assert str(before[-495:] + after[:495])[1:-1] in str(drawn)
    assert rig.replay() == [None]


@pytest.mark.parametrize("name", ["b", "bouncy"])
def test_a_flickering_bit_is_thinned_and_its_debounce_still_replays(name):
    async def main(cell):
        await cell.wait(on("a"))
        await cell.ensure(on(name), within_ms=100)
        await cell.set("x", True)

    rig = waiting(main)
    for scan in range(6000):
        rig.world.set(name, scan % 2 == 0)
        rig.run_for(SCAN_S)
    rig.world.set(name, True)
    rig.run_for(0.02)
    rig.world.set("a", True)
    rig.run_cycles(1)
    assert len(rig.recorded_steps()) < 1500
    assert rig.replay()[0] is None


def test_a_gauge_that_jitters_round_its_limit_does_not_fill_the_journal_of_a_held_cell():
    rig = waiting()
    jitter(rig, 120, around=5.0)
    assert (rig.codes, len(rig.events("fault_returned"))) == (["condition_not_met"], 10)
    assert len(rig.recorded_steps()) < 1000  # of 12,000, and 500 of them follow the fault
    for value, active in ((4.0, True), (6.0, False)):
        rig.world.set("bar", value)
        rig.run_for(0.1)
        assert rig.status.faults[0].active is active
    rig.recover()
    assert (rig.status.faults, rig.replay()) == ([], [None])


@pytest.mark.parametrize("seed", seeds(12, quick=3))
def test_noise_on_every_gauge_of_a_working_cell_never_spoils_a_replay(seed):
    """The gauges cross their limits too, so the cell traps, and is attended to, all the time."""
    noise = random.Random(seed)
    rig = Rig(
        transfer("infeed", "fixture.left"), cell_with(["position", "vacuum", "all"][seed % 3])
    )
    raw = rig.world.raw

    def noisy(name):
        spread = {"mm": 11, "ma": 40, "kpa": 6, "dx": 50}.get(name)
        return raw(name) if spread is None else max(raw(name) + noise.randint(-spread, spread), -99)

    def stir():
        rig.world.changed.update(["mm", "ma", "kpa", "dx"])
        rig.world.set("b", noise.random() < 0.5)
        rig.world.after(10, stir)

    rig.world.raw = noisy
    stir()
    for _ in range(40):
        if move := rig._operator.next_move(rig.status):
            rig.world.act(move.args["id"]) if "id" in move.args else rig.command(
                move.command, **move.args
            )
        rig.run_for(noise.choice([0.05, 0.3, 1.5]))
    assert len(rig.recorded_steps()) < len(rig._steps)
    assert set(rig.replay()) == {None}


def test_a_push_button_is_never_taken_for_noise():
    rig = Rig(guarded_wait(), cell_map(("heartbeat:", "buttons: {resume: bouncy}\nheartbeat:")))
    rig.world.set("bar", 6.0)
    rig.started()
    jitter(rig, 100)
    for held_s in (0.08, 6, 0.08, 6, 0.08, 0.08):
        for pressed, seconds in ((True, held_s), (False, 0.08)):
            rig.world.set("bouncy", pressed)
            jitter(rig, seconds)
    assert [each["name"] for each in rig.events("command")].count("unhold") == 4
    assert rig.replay() == [None]


def test_a_force_still_shows_over_a_thinned_trace():
    rig = manual(Rig(guarded_wait()))
    assert rig.command("force", signal="bar", value=6.5, minutes=5) is None
    assert rig.command("run_cycle") is None
    jitter(rig, 20)
    assert [change[1:] for change in trace(rig, "bar")] == [(6.5, True)]
