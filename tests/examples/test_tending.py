"""The lathe cell at work, restarted at every step, and under random failures."""

import random

import pytest

from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.journal import Journal
from cellctl.proving.worlds import build_world
from tests.examples.truth import INSIDE, Tending
from tests.support import seeds


def running(cycles=0, **options):
    cell = Tending(**options)
    cell.start()
    cell.run_cycles(cycles)
    return cell


def test_the_part_is_always_held_by_the_chuck_or_a_gripper():
    cell = running()

    def held():
        gripped = any(
            cell.world.get(f"{name}_closed")
            and cell.world.serial(name) == cell.world.serial("chuck")
            for name in ("raw", "done")
        )
        return not cell.world.has_part("chuck") or gripped or cell.world.get("chuck_shut")

    cell.run_until(lambda: cell.world.delivered == 2 or not held())
    assert (cell.world.delivered, cell.faults, cell.world.damage) == (2, [], [])


def test_an_empty_infeed_sees_the_last_part_out_and_then_suspends():
    cell = running(2)
    cell.world.inject("stuck_off", "infeed_prox")
    cell.run_for(0.1)
    cell.run_until(lambda: cell.state == "suspended")
    cell.run_for(60)
    assert (cell.status.waiting_for, cell.faults) == ("The infeed is empty", [])
    assert not any(map(cell.world.has_part, INSIDE))
    cell.world.repair()
    cell.run_cycles(2)


def test_a_full_outfeed_suspends_with_the_lathe_working():
    cell = running(1)
    assert cell.world.act("block-outfeed")
    cell.run_until(lambda: cell.state == "suspended")
    assert (cell.status.waiting_for, cell.world.get("in_cycle")) == ("The outfeed is full", True)
    assert cell.world.act("unblock-outfeed")
    cell.run_cycles(2)


def test_it_stops_at_the_end_of_a_cycle_on_request_and_starts_again():
    cell = running(1)
    cell.run_to_motion()
    cell.command("complete")
    cell.run_cycles(1)
    cell.run_for(10)
    assert (cell.state, cell.world.has_part("raw"), cell.world.has_part("done")) == (
        "complete",
        False,
        False,
    )
    cell.start()
    cell.run_cycles(2)
    assert (cell.world.rejected, cell.world.damage) == (0, [])


def test_a_part_that_was_dropped_and_put_back_is_rejected():
    cell = running(2)
    cell.world.inject("drop", "raw")
    cell.run_to_fault()
    cell.recover()
    cell.attend(3)
    assert (cell.codes, cell.world.rejected, cell.world.damage) == (["part_dropped"], 1, [])


def test_the_bench_remembers_what_a_real_journal_does(tmp_path):
    cell = running(2)
    cell.world.inject("drop", "raw")
    cell.attend(2)
    cell.world.inject("robot_fault")
    cell.run_to_fault()
    cell.acknowledge()
    cell.write_journal(tmp_path / "j.db")
    with Journal.open(tmp_path / "j.db") as journal:
        restored = journal.claim("tending", "simulated")
    assert restored == cell._remembered()
    assert (len(restored.faults), len(restored.parts)) == (1, 3)


def test_a_finished_part_that_is_put_back_on_its_way_out_never_reaches_the_outfeed():
    cell = running(1)
    cell.run_until(lambda: cell.world.robot_near == "outfeed_above")
    cell.world.inject("drop", "done")
    cell.run_to_fault()
    cell.recover()
    cell.attend(1)
    assert cell.codes == ["part_dropped", "wrong_part"]
    assert (cell.world.rejected, cell.world.damage) == (1, [])


def test_a_billet_swapped_into_the_chuck_is_not_taken_for_finished():
    cell = running(1)
    cell.run_to_step("open_when_done, idle")
    cell.command("hold")
    for change in (cell.world.take_part, cell.world.put_part):
        cell.run_for(2)
        change("chuck")
    cell.attend(1)
    assert (cell.world.rejected, cell.world.has_part("outfeed")) == (1, False)


def test_the_air_seat_speaks_for_a_prox_that_chatters():
    cell = running(1)
    cell.world.inject("chatter", "chuck_prox")
    cell.run_for(0.2)
    cell.world.inject("part_missing", "chuck")

    assert (cell.run_to_fault().code, cell.part("chuck").condition) == (
        "machine_part_moved",
        "suspect",
    )


def test_a_lathe_that_never_says_complete_is_a_fault_and_not_a_quiet_reject():
    cell = running(1)
    cell.world.inject("stuck_off", "complete")
    assert cell.run_to_fault().code == "machine_overdue"


def test_the_door_is_not_shut_on_a_robot_that_was_jogged_into_the_lathe():
    cell = running()
    cell.run_until(lambda: cell.world.has_part("chuck") and cell.world.get("robot_clear"))
    cell.command("stop")
    cell.world._robot.home = cell._map.robot.poses["chuck_front"]
    cell.world.jog_home()
    cell.attend(1)
    assert cell.world.damage == []


def test_a_recovery_needs_access_to_the_nest_that_the_robot_is_leaving():
    cell = running()
    cell.run_until(lambda: cell.world.has_part("chuck") and cell.world.robot_near == "lathe_door")
    cell.run_for(0.05)
    cell.command("stop")
    cell.restart()
    cell.world.inject("stuck_off", "door_open")
    cell.command("carry_on")
    assert (cell.run_to_fault().message, cell.world.visited[-1]) == (
        "The door of the lathe is not open",
        "chuck_front",
    )


SHARES = 8


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize("power_cut", [False, True], ids=["kill", "power cut"])
@pytest.mark.slow(but="cut-0]")
def test_a_restart_at_every_step_does_no_harm_and_ends_with_a_true_ledger(power_cut, share, sample):
    """Each step meets a kill or a power cut, and with `--full` both."""
    good = running()
    first = len(good._steps)
    good.run_cycles(2)  # the first part, and then a whole swap
    assert len(good._steps) - first > 200
    for count in sample(range(first + share, len(good._steps), SHARES), 2, power_cut):
        restart_after(count, power_cut)


def restart_after(count, power_cut):
    cell = running()
    cell.run_until(lambda: len(cell._steps) >= count)
    where = f"step {count}, {cell.status.step}"
    jobs = cell.world.get("robot.number")
    cell.restart(power_cut=power_cut)
    written = sum(len(step.writes) for step in cell._steps)
    cell.run_for(3)
    assert (cell.state, cell.world.robot_moving) == ("stopped", False), where
    assert (sum(len(s.writes) for s in cell._steps), cell.world.get("robot.number")) == (
        written,
        jobs,
    )
    at_start, command = [], cell.command

    def judged(name, **args):
        errors = cell.errors(exact=True)
        refusal = command(name, **args)
        if name == "start" and refusal is None:
            at_start.append(errors)
        return refusal

    cell.command = judged
    cell.world.act = lambda action: pytest.fail(f"{where}: somebody had to {action}")
    cell.attend(1)
    # A kill in the start pulse leaves the first, and the lathe may have finished meanwhile.
    faults = set(cell.codes) - {"stop_unfinished", "machine_end_unproved"}
    assert (at_start, faults, cell.world.damage) == ([[]], set(), []), where
    present = {cell.world.serial(place) for place in cell._map.places} - {None}
    made = cell.world.mechanics._serial
    assert len(present) + cell.world.delivered + cell.world.rejected == made, where


MISHAPS = [
    *(
        (kind, gripper)
        for kind in ("missed_grip", "slip", "drop", "stick", "jam")
        for gripper in ("raw", "done")
    ),
    ("misseat", "chuck"),
    ("jam", "chuck.clamp"),
    ("robot_fault", ""),
    ("machine_alarm", "lathe"),
    *(("link_lost", device) for device in ("plc", "arm", "cnc")),
]
SENSORS = [
    *(
        f"{gripper}_{role}"
        for gripper in ("raw", "done")
        for role in ("opened", "closed", "over", "beam")
    ),
    *("infeed_prox", "outfeed_prox", "chuck_prox", "chuck_seat", "chuck_open", "chuck_shut"),
    *("door_open", "door_shut", "in_cycle", "complete"),
]


@pytest.mark.parametrize("seed", seeds(24, quick=6))
def test_under_one_failed_sensor_the_ledger_is_right_or_says_uncertain(seed):
    wander(seed)


def wander(seed):
    """Fail things and press buttons at random. Only the sensor is never repaired on the way."""
    dice = random.Random(seed)
    cell = running(dice.randint(0, 1))
    sensor = dice.choice(["stuck_on", "stuck_off"]), dice.choice(SENSORS)
    fails_at, story = dice.randrange(40), []
    for turn in range(120):
        if turn == fails_at:
            cell.world.inject(*sensor)
        story.append(act_at_random(cell, dice, spared=f"repair-{sensor[0]}-{sensor[1]}"))
        cell.run_for(dice.uniform(0.05, 0.4))
        if cell.errors():
            cell.run_for(0.55)  # a pulled cable takes stale_ms to show
            assert cell.errors() == [], (sensor, story)
    cell.world.repair()
    cell.attend(2)
    assert cell.errors() == [], (sensor, story)
    return cell


def act_at_random(cell, dice, spared):
    luck = dice.random()
    if luck < 0.06:
        mishap = dice.choice(MISHAPS)
        cell.world.inject(*mishap)
        return mishap
    if luck < 0.08:
        cell.restart(power_cut=dice.random() < 0.5)
        return "restart"
    if luck < 0.13:
        button = dice.choice(["hold", "stop", "abort", "complete", "unhold", "start", "reset"])
        return button, cell.command(button)
    status = cell.status
    if luck < 0.2 and status.recoveries:
        offer = dice.choice(status.recoveries)
        return offer.label, cell.command(offer.command, **offer.args)
    status.sim_actions[:] = [action for action in status.sim_actions if action.id != spared]
    move = cell._operator.next_move(status)
    if move and move.command == "sim":
        cell.world.act(move.args["id"])
    elif move:
        cell.command(move.command, **move.args)
    return move


@pytest.mark.parametrize(("parts", "complete"), [([], False), (["chuck"], True)])
def test_a_simulation_that_carries_on_finds_the_chucks_part_machined(parts, complete):
    world = build_world(load_map(EXAMPLES["tending"].io_map), parts=parts)
    assert (world.get("complete"), world.get("in_cycle")) == (complete, False)
