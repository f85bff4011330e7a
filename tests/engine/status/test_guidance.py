"""What the HMI is told to mark, and what it shows again after a restart."""

from datetime import UTC, datetime, timedelta

from cellctl.checks import on, pulsed
from cellctl.journal import Journal, restoring
from cellctl.model.faults import Comment
from tests.engine.custody.test_questions import restart_with
from tests.engine.manual.test_manual import example, step
from tests.engine.recovery.test_recovery import stopped_in
from tests.support import TENDING, Rig, once, transfer


def marked(rig):
    return rig.status.next_step.label


def test_a_good_part_in_the_jaws_leads_to_reset_and_start_and_a_reject_is_optional():
    rig = stopped_in("load, transfer", "infeed", "outfeed", seconds=0)
    rig.command("carry_on")
    rig.run_for(5)
    rig.command("stop")
    rig.run_for(1)
    assert (marked(rig), [offer.command for offer in rig.status.recoveries]) == (
        "Reset",
        ["reject"],
    )


def test_after_abort_clear_comes_before_carry_on():
    rig = stopped_in("unload, descend", seconds=0.1)
    rig.command("abort")
    rig.run_for(1)
    assert marked(rig) == "Clear"
    rig.command("clear")
    assert marked(rig) == "Carry on: back out of the vise"


def test_start_is_refused_while_a_clamp_is_shut_on_nothing():
    rig = Rig()
    rig.world.set("clamp", True)
    rig.world.set("unclamp", False)
    rig.run_for(1)
    rig.command("reset")
    assert rig.command("start") == "The vise clamp is shut on nothing: open it first"
    assert marked(rig) == "Open the empty vise clamp"


def test_a_stop_before_the_start_pulse_leaves_the_part_raw():
    rig = example(TENDING)
    for _ in range(14):
        assert step(rig) is None
    assert rig.status.next_action == "start the lathe"
    rig.command("stop")
    assert rig.part("chuck").condition == "raw"


@once
async def needing_a(cell):
    await cell.ensure(on("a"))


def trapped():
    rig = Rig(needing_a).started()
    rig.run_for(0.2)
    assert rig.status.waiting_for == "Waiting for A to come on"
    rig.run_to_fault()
    return rig


def test_a_wait_for_a_counter_says_that_it_must_go_up():
    async def counting(cell):
        await cell.ensure(pulsed("bar", since=0))

    rig = Rig(counting).started()
    rig.run_for(0.2)
    assert rig.status.waiting_for == "Waiting for bar to be up by 1 from 0"


def test_a_wait_for_jaws_names_the_jaws_and_not_their_switches():
    rig = Rig(transfer("infeed", "outfeed")).started()
    rig.run_to_step("unload, grasp")
    rig.run_for(0.1)
    assert rig.status.waiting_for == "Waiting for the gripper to close"


def test_a_cause_is_called_gone_only_when_the_readings_say_so():
    rig = trapped()
    rig.command("stop")
    assert rig.status.faults[0].cause == "there"
    rig.world.set("a", True)
    rig.run_for(0.1)
    assert rig.status.faults[0].cause == "gone"
    rig.restart()
    assert rig.status.faults[0].cause == ""


def restored_from(rig, path):
    rig.write_journal(path)
    with Journal.open(path) as journal:
        return journal.claim("test", "simulated")


def test_a_comment_stays_on_its_card_through_a_restart(tmp_path):
    rig = trapped()
    rig.command("comment", fault=1, comment="do not resume, I am inside")
    comments = (Comment("bench", "do not resume, I am inside"),)
    assert rig.status.faults[0].comments == comments
    assert restored_from(rig, tmp_path / "j.db").comments == {1: comments}
    rig.restart()
    assert rig.status.faults[0].comments == comments


def test_a_comment_outlasts_its_fault_and_a_restart_until_the_cell_runs(tmp_path):
    rig = trapped()
    rig.command("comment", fault=1, comment="do not resume, I am inside")
    rig.command("stop")
    assert rig.status.waiting_for == "Acknowledge fault 1"
    rig.acknowledge()
    comments = (Comment("bench", "do not resume, I am inside"),)
    assert (rig.status.faults, rig.status.comments) == ([], comments)
    assert restored_from(rig, tmp_path / "j.db").comments == {1: comments}
    rig.restart()
    assert rig.status.comments == comments
    rig.start()
    assert rig.status.comments == ()


def test_a_shelving_outlives_a_restart_for_the_time_that_it_has_left(tmp_path, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(UTC) + timedelta(minutes=20)

    rig = trapped()
    rig.command("shelve", fault=1, minutes=30)
    monkeypatch.setattr(restoring, "datetime", Later)
    restart_with(rig, shelved=restored_from(rig, tmp_path / "j.db").shelved)
    assert rig.status.faults[0].shelved
    assert 400 < rig.status.shelved[0].left_s <= 600


def test_an_ended_shelving_does_not_come_back(tmp_path):
    rig = trapped()
    rig.command("shelve", fault=1, minutes=30)
    rig.command("unshelve", fault=1)
    assert restored_from(rig, tmp_path / "j.db").shelved == ()


def test_the_counts_outlive_a_restart_and_say_since_when(tmp_path):
    rig = Rig(transfer("infeed", "outfeed")).started()
    rig.run_cycles(1)
    rig.world.take_part("outfeed")
    rig.run_for(1)
    restored = restored_from(rig, tmp_path / "j.db")
    assert (restored.delivered, restored.rejected) == (1, 0)
    restart_with(rig, counted_since=restored.counted_since)
    assert rig.status.delivered == 1
    assert datetime.fromisoformat(rig.status.counted_since) <= datetime.now(UTC)
