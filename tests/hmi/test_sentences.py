"""What the audit trail and the history say happened."""

import pytest

from cellctl.hmi.aside import history, sentences
from cellctl.journal import AuditRecord, Filter
from cellctl.model.commands import COMMANDS
from cellctl.model.steps.events import Kind
from tests.engine.manual.test_manual import do, example
from tests.journal.story import NOON, Story, service, sql, write
from tests.support import TENDING, Rig, cell_map


def trail(path, **wanted):
    return history.audit(path, 50, None, Filter(**wanted))["audit"][::-1]


def say(action, user="eve", **args):
    return sentences.sentence(AuditRecord(1, NOON, None, user, action, args, None))


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (say("mode", mode="manual"), "eve asked to change to Manual mode."),
        (say("step", hold=1647), "eve pressed Step."),
        (say("dry", on=False), "eve asked to switch dry cycles off."),
        (
            say("set_output", output="door", value=False),
            "eve asked to set an output, door, to OFF.",
        ),
        (say("unforce"), "eve asked to remove forcing from every input."),
        (say("set_memory", key="{a}", value=[2.0]), "eve asked to set memory “{a}” to [2.0]."),
        (say("unhold", "button PB1", hold=2), "Somebody at button PB1 pressed Resume."),
        (say("event:mode", "", mode="manual", dry=False), "The cell is now in Manual mode."),
        (say("event:unforced", "", signal="air"), "The force on air expired."),
        (
            say("login", "", address="127.0.0.1"),
            "Somebody who was not logged in asked to log in. The request came from 127.0.0.1.",
        ),
        (say("load_tray", place="left"), "eve said that the tray left was swapped."),
        (
            say("load_tray", place="left", parts=0),
            "eve said that the tray left was swapped, with a part count of 0.",
        ),
        (
            say("set_pocket", place="left", pocket=7, state="empty"),
            "eve asked to correct a pocket, number 7 of left, to empty.",
        ),
        (
            say("table_turned", place="dial", turned=False),
            "eve answered whether the table dial had turned: no.",
        ),
        (say("changeover", recipe="P200"), "eve asked to change over to recipe P200."),
        (
            say("set_setting", setting="lot", value="{a}"),
            'eve asked to change a setting, lot, to "{a}".',
        ),
        (say("GET /api/audit"), "eve asked for “GET /api/audit”."),
    ],
)
def test_an_entry_is_a_sentence(said, expected):
    assert said == expected


@pytest.mark.parametrize(
    ("action_id", "ending"),
    [
        ("put-fixture.left", "by putting a part into fixture.left"),
        ("starve-infeed", "by stopping the feeder of infeed"),
        ("swap-left", "by swapping the tray left"),
        ("jog", "by jogging the robot home"),
        ("repair-robot_fault", "by repairing a failure, robot fault"),
        ("repair-stuck_off-grip_closed", "by repairing a failure, stuck off, at grip_closed"),
        ("cancel-drop-gripper", "by cancelling a failure, drop, at gripper"),
        ("put", "with the action “put”"),
    ],
)
def test_a_hand_in_the_simulated_cell_is_a_sentence(action_id, ending):
    assert say("sim", id=action_id) == f"eve asked to change the simulated cell {ending}."


def test_every_command_has_words_of_its_own():
    assert [name for name in COMMANDS if "asked for “" in say(name)] == []


def test_a_move_is_carried_out_only_if_it_finished(tmp_path):
    rig = Rig()
    rig.run_for(1)
    assert rig.command("mode", mode="manual") is None
    for pose, ending in (("left_up", None), ("right_up", "stop")):
        assert rig.command("move", pose=pose) is None
        rig.run_for(0.05 if ending else 30)
        assert ending is None or rig.command(ending) is None
    rig.run_for(1)
    rig.write_journal(path := tmp_path / "cell.db")
    expected = [("It was carried out.", 1), ("It was stopped before it finished.", 2)]
    assert [(each["answer"], each["ran_as"]) for each in trail(path, text="move")] == expected
    sql(path, "DELETE FROM events WHERE cycle IS NOT NULL AND kind != 'command'")  # as if pruned
    assert [(each["answer"], each["ran_as"]) for each in trail(path, text="move")] == expected


def test_working_a_machine_is_told_by_what_it_does(tmp_path):
    rig = example(TENDING)
    for is_open in True, False:
        assert do(rig, "set_output", output="open_door", value=is_open) is None
    rig.write_journal(path := tmp_path / "cell.db")
    said = [each["sentence"].partition(" asked to ")[2] for each in trail(path, text="door")]
    assert said == ["open the door of the lathe.", "shut the door of the lathe."]
    args = {"output": "cycle_start", "value": True}
    start = AuditRecord(1, NOON, None, "eve", "set_output", args, None)
    machines = cell_map(path=TENDING).machines.values()
    assert sentences.sentence(start, machines) == "eve asked to start the lathe."


def command(story, name, **args):
    return story.event(Kind.COMMAND, name=name, user="eve", args=args, refusal=None)


def test_a_move_that_never_began_does_not_take_the_outcome_of_the_next(tmp_path):
    story = Story()
    with service(tmp_path / "cell.db") as journal:
        write(journal, *(command(story, name) for name in ("move", "stop", "move")), story.start(1))
        assert [each["answer"] for each in trail(journal.path, text="move")] == [
            "It was accepted, but did not begin.",
            "It has not finished yet.",
        ]


def test_a_restart_says_what_it_ended(tmp_path):
    story, path = Story(), tmp_path / "cell.db"

    def stopped():
        return story.event(Kind.STATE, state="stopped")

    def force(signal):
        return story.event(Kind.FORCED, signal=signal, value=True, user="eve", minutes=5)

    with service(path) as journal:
        write(journal, stopped(), story.event(Kind.MODE, mode="manual", dry=True))
        write(journal, force("air"), force("door"))
        write(journal, story.event(Kind.UNFORCED, signal="door", user="eve"), story.start(1))
    with service(path) as journal:
        write(journal, story.end("interrupted"), stopped())
        write(journal, command(story, "shutdown"), stopped())
    with service(path) as journal:
        write(journal, stopped())
    assert [each["sentence"] for each in trail(path, text="restarted")] == [
        (
            "The service restarted without having shut down. That interrupted cycle 1. "
            "It ended Manual mode. It ended dry cycles. It ended the forcing of air."
        ),
        "The service restarted.",
    ]


def test_the_history_has_each_unshelving_in_its_turn(tmp_path):
    story = Story()
    with service(tmp_path / "cell.db") as journal:
        write(journal, story.raise_fault(1), story.raise_fault(2))
        for user in ("bob", ""):
            shelved = story.event(Kind.FAULT_SHELVED, fault=1, user="ann", comment="", minutes=5)
            write(journal, shelved, story.event(Kind.FAULT_UNSHELVED, fault=1, user=user))
        second, first = history.faults(journal.path, 50, None, Filter())["faults"]
    assert second["comments"] == []
    assert [(said["user"], said["occasion"]) for said in first["comments"]] == [
        ("ann", "shelved"),
        ("bob", "unshelved"),
        ("ann", "shelved"),
        ("", "unshelved"),
    ]
