"""A recorded cycle as traces, bands and keyframes. Expected times come from the bench's clock."""

from dataclasses import replace
from functools import cache
from itertools import groupby

import pytest

from cellctl.config import load_program
from cellctl.examples.catalogue import EXAMPLES
from cellctl.examples.tending.program import main as tend_the_lathe
from cellctl.model.errors import InputError
from cellctl.proving.narration import describe_decision
from cellctl.proving.playback.building import Band, Extent, Playback, play_back
from cellctl.proving.playback.thinning import MOST_CHANGES, MOST_IN_A_TRACE, thin
from cellctl.proving.playback.traces import Change, Trace
from cellctl.recording import DamagedError
from tests.engine.manual.test_manual import emptied, example, step
from tests.support import DEMO, TENDING, Rig, cell_map, transfer

SCAN_US = 10_000


def changes(playback, name):
    return next(trace.changes for trace in playback.traces if trace.signal.name == name)


def values(playback, name):
    return [change.value for change in changes(playback, name)]


def owners(keyframe):
    return [place.name for place in keyframe.places if place.part and place.name != "infeed"]


@cache
def transferred():
    rig = Rig(transfer("fixture.left", "fixture.right")).started("fixture.left")
    rig.run_cycles(1)
    return rig.recordings()[0]


def test_traces_hold_logical_values_and_a_glitch_that_debouncing_hid():
    rig = Rig().started()
    rig.run_for(1)
    rig.world.set("bar", 5.25)
    rig.world.set("shut", True)  # inverted in the map
    rig.world.set("bouncy", True)
    rig.run_for(0.02)
    rig.world.set("bouncy", False)
    rig.run_for(1)
    playback = play_back(rig.recordings()[0])
    assert values(playback, "bar") == [0, 5.25]
    assert values(playback, "shut")[-1] is True
    _, rise, fall = changes(playback, "bouncy")
    assert rise.at_us == pytest.approx(1_000_000, abs=2 * SCAN_US)
    assert fall.at_us - rise.at_us == 20_000
    assert "beat" not in [trace.signal.name for trace in playback.traces]


def test_an_output_is_written_before_it_is_read_back_and_before_its_jaws_move():
    playback = play_back(transferred())
    traces = {trace.signal.name: trace for trace in playback.traces}
    valve = traces[playback.cellmap.grippers["gripper"].close]
    assert [change.value for change in valve.written] == [False, True, False]
    assert valve.written[1].at_us < valve.changes[1].at_us
    assert valve.written[1].at_us < traces["opened"].changes[1].at_us
    assert traces["opened"].written == []


def test_a_lost_link_leaves_its_signals_unknown_and_the_cell_held():
    rig = Rig().started()
    rig.world.inject("link_lost", "plc")
    fault = rig.run_to_fault()
    rig.run_for(5)
    rig.recover()
    playback = play_back(rig.recordings()[0])
    assert values(playback, "a") == [False, None, False]
    assert None not in values(playback, "opened")  # on the other device
    [(raised_us, raised)], [hold] = playback.faults, playback.holds
    assert raised == fault
    assert changes(playback, "a")[1].at_us == raised_us == hold.from_us
    assert hold.to_us - hold.from_us == pytest.approx(5_300_000, abs=200_000)
    during = next(each for each in playback.keyframes if each.at_us == raised_us)
    assert (during.state, [each.id for each in during.faults]) == ("held", [fault.id])
    assert (playback.keyframes[-1].state, playback.keyframes[-1].faults) == ("execute", [])
    assert "bench sends the command unhold" in [each.text for each in playback.happenings]


def test_keyframes_follow_the_part_the_jaws_and_the_robot():
    playback = play_back(transferred())
    journey = dict.fromkeys(owner for each in playback.keyframes for owner in owners(each))
    assert list(journey) == ["fixture.left", "gripper", "fixture.right"]
    poses = ["left_up", "left_at", "left_up", "right_up", "right_at", "right_up"]
    assert [move.label for move in playback.moves] == poses
    carrying = next(each for each in playback.keyframes if each.robot.bound_for == "right_up")
    assert (carrying.robot.came_from, carrying.robot.moving) == ("left_up", True)
    assert next(place.jaws for place in carrying.places if place.name == "gripper") == "holding"
    assert playback.phases[0].label == "unload, approach"
    assert playback.notes == []


def test_each_keyframe_shows_what_the_live_overview_showed():
    rig = Rig(transfer("fixture.left", "vise")).started("fixture.left")
    live = {}
    while rig.status.completed == 0:
        live[rig._now_us] = rig.status
        rig.run_for(0.05)
    recording = rig.recordings()[0]
    began_us, keyframes = next(iter(recording.steps)).frame.now_us, play_back(recording).keyframes
    assert len(live) > 20
    for now_us, status in list(live.items())[1:]:
        keyframe = [each for each in keyframes if each.at_us <= now_us - began_us][-1]
        assert (keyframe.state, keyframe.robot) == (status.state, status.robot)
        assert keyframe.places == status.places


def test_a_force_is_marked_from_the_start_of_the_cycle_until_it_is_removed():
    rig = Rig()
    rig.command("part_here", place="infeed", condition="raw")
    assert rig.command("mode", mode="manual") is None
    assert rig.command("force", signal="a", value=True, minutes=5) is None
    rig.command("reset")
    assert rig.command("run_cycle") is None
    rig.run_for(1)
    rig._scanner.on_command("note", "eve", {"name": "login", "args": {}, "refusal": None})
    assert rig.command("unforce", signal="a") is None
    playback = play_back(rig.recordings()[0])
    assert [change[1:] for change in changes(playback, "a")] == [(True, True), (False, False)]
    assert "login" not in str(playback.happenings)  # which only an engineer may read


def test_a_dry_cycle_shows_its_moves_and_none_of_its_imaginary_parts():
    rig = emptied(example(DEMO))
    assert rig.command("dry", on=True) is None
    for _ in range(2):
        assert step(rig, "run_cycle") is None
    recording = rig.recordings()[1]
    assert (recording.cycle.outcome, bool(recording.start.parts)) == ("dry", True)
    playback = play_back(recording)
    assert playback.moves
    assert not any(place.part for each in playback.keyframes for place in each.places)


def test_the_program_is_never_imported(tmp_path):
    (tmp_path / "program.py").write_text("raise SystemExit('imported')")
    recording = transferred()
    text = recording.run.map_text + "program: program.py:main\nsim: {hook: program.py:hook}\n"
    run = replace(recording.run, map_text=text, map_path=str(tmp_path / "io_map.yaml"))
    assert play_back(replace(recording, run=run)).moves


def test_a_damaged_recording_plays_up_to_the_damage_and_says_so():
    steps = list(transferred().steps)[:20]

    def up_to_the_damage():
        yield from steps
        raise DamagedError(1, "a chunk is missing")

    playback = play_back(replace(transferred(), steps=up_to_the_damage()))
    assert playback.duration_us == steps[-1].frame.now_us - steps[0].frame.now_us
    assert playback.traces
    assert playback.notes == ["The recording is damaged, and ends early: a chunk is missing."]


def test_a_recording_that_is_not_whole_says_why():
    [gap] = play_back(replace(transferred(), has_gap=True)).notes
    [too_long] = play_back(transferred(), Extent(20, None, 0)).notes
    assert ("has a gap" in gap, "its end is left out" in too_long) == (True, True)


def test_a_map_that_cannot_be_read_is_named():
    run = replace(transferred().run, map_text="version: 9")
    with pytest.raises(InputError, match="map recorded with cycle 1"):
        play_back(replace(transferred(), run=run))


def noisy(count=1, length=50_000):
    signal = cell_map().signals["bar"]
    noise = [Change(n * SCAN_US, 5 + n % 7 / 100) for n in range(length)]
    return Playback(cell_map(), length * SCAN_US, [Trace(signal, noise)] * count)


def test_thinning_keeps_a_spike_a_dropout_and_every_change_before_the_focus():
    playback = noisy()
    whole = playback.traces[0].changes
    spike = whole[40_003] = Change(40_003 * SCAN_US, 99.0)
    dropout = whole[30_003] = Change(30_003 * SCAN_US, None)
    thinned = thin(playback, focus_us=10_000 * SCAN_US)
    kept = thinned.traces[0].changes
    assert len(kept) <= 2 * MOST_IN_A_TRACE
    assert {spike, dropout, whole[0], whole[-1], *whole[9_000:10_100]} <= set(kept)
    assert kept == sorted(kept, key=lambda change: change.at_us)
    assert "approximate, except near the fault" in thinned.notes[0]


def test_thinning_bounds_many_noisy_signals_together_and_the_bands():
    playback = noisy(count=100, length=1500)
    playback.phases = [Band(n, n + 1, "poll") for n in range(5000)]
    thinned = thin(playback)
    assert sum(len(trace.changes) for trace in thinned.traces) <= MOST_CHANGES
    assert len(thinned.phases) == 500


def test_a_machines_door_and_stage_follow_the_recording():
    rig = Rig(tend_the_lathe, cell_map(path=TENDING)).started()
    rig.run_until(lambda: rig.events("machine") and rig.events("machine")[-1]["running"])
    rig.run_for(0.5)
    rig.world.inject("machine_alarm", "lathe")
    rig.run_for(0.5)
    frames = [frame for each in rig.recordings() for frame in play_back(each).keyframes]
    lathe = [frame.units["machine:lathe"] for frame in frames]
    doors = [door for door, _ in groupby(each["door"] for each in lathe)]
    stages = [stage for stage, _ in groupby(each["stage"] for each in lathe)]
    assert doors[-5:] == ["shut", "opening", "open", "shutting", "shut"]
    assert stages == ["idle", "starting", "running", "unsure", "idle"]
    assert lathe[-1]["alarm"] is True


def test_an_ordinary_cycle_is_not_thinned():
    playback = play_back(transferred())
    assert thin(playback) == playback


@pytest.mark.parametrize(
    ("kind", "data", "text"),
    [
        ("forced", {"signal": "a", "value": True, "minutes": 5}, "ed forces a ON for 5 min"),
        ("unforced", {"signal": "a"}, "ed removes the force on a"),
        ("unforced", {"signal": "a", "user": ""}, "the force on a expires"),
        ("fault_shelved", {"fault": 3, "minutes": 30}, "ed shelves fault 3 for 30 min"),
        ("fault_unshelved", {"fault": 3, "user": ""}, "the shelving of fault 3 expires"),
        ("fault_commented", {"fault": 3, "comment": "{x}"}, "ed comments on fault 3: {x}"),
        ("mode", {"mode": "manual", "dry": True}, "the mode is manual, dry"),
    ],
)
def test_overrides_are_told_in_words(kind, data, text):
    assert describe_decision(kind, {"user": "ed"} | data) == text


def running(name):
    cellmap = cell_map(path=EXAMPLES[name].io_map)
    return Rig(load_program(cellmap).function, cellmap).started()


def in_turn(playback, unit, field):
    return [value for value, _ in groupby(each.units[unit][field] for each in playback.keyframes)]


def test_a_trays_pockets_and_lock_follow_the_cycle():
    rig = running("mills")
    rig.run_cycles(1)
    rig.world.inject("part_missing", "left")
    rig.run_cycles(2)
    second, third = map(play_back, rig.recordings()[1:3])
    assert [pockets[:3] for pockets in in_turn(second, "nest:left", "pockets")] == [
        ["empty", "raw", "raw"],
        ["empty", "unknown", "raw"],
        ["empty", "skipped", "raw"],
        ["empty", "skipped", "unknown"],
        ["empty", "skipped", "empty"],
    ]
    assert in_turn(second, "nest:left", "locked")[:2] == [False, True]
    assert second.keyframes[0].recipe == "P100"
    told = "\n".join(each.text for each in second.happenings + third.happenings)
    assert "part 2 never came out of left.2: pocket 2 was found empty" in told
    assert "left: 22 raw, 1 empty, 1 unknown, part 2 from pocket 2 (a pick has begun)" in told
    assert 'part 1 is recorded with serial "' in told
    assert "batch 1 has 1 good" in told


def test_a_table_is_seen_to_turn_and_to_jam():
    rig = running("dial")
    rig.run_cycles(2)
    rig.world.inject("table_jam", "dial")
    rig.run_until(lambda: rig.state == "held", limit_s=60)
    good, jammed = map(play_back, rig.recordings()[1:3])
    stages = ["still", "asked", "turning", "arriving", "still"]
    assert in_turn(good, "indexer:dial", "stage") == stages
    assert in_turn(jammed, "indexer:dial", "stage") == ["still", "asked", "turning", "unsure"]
    assert sum("is now a component of part" in each.text for each in good.happenings) == 4
