import pytest

from cellctl import checks
from cellctl.commissioning.checkout.points import left_out
from cellctl.model.signals import show
from cellctl.proving.playback.traces import Change, envelope
from cellctl.proving.replay.waveforms import as_vcd
from tests.support import Rig, cell_map, once

PLC = "device: plc, type: string, length: 8"
EDITS = (
    ("\ninputs:\n", f'\ninputs:\n  code: {{{PLC}, address: "input:200"}}\n'),
    ("\noutputs:\n", f'\noutputs:\n  text: {{{PLC}, address: "holding:200", on_stop: empty}}\n'),
)


def rig_for(program):
    return Rig(once(program), cell_map(*EDITS))


async def copy(cell):
    await cell.wait(~checks.equals("code", ""))
    await cell.ensure(checks.custom("an A code", "code")(lambda code: code.startswith("A")))
    await cell.set("text", await cell.read("code") + "!")
    await cell.dwell(100)


def copied():
    rig = rig_for(copy).started()
    rig.run_for(0.1)
    rig.world.set("code", "A17")
    rig.run_cycles(1)
    return rig


def test_a_program_reads_and_writes_text_and_a_stop_empties_it():
    rig = copied()
    assert rig.world.get("text") == "A17!"
    assert rig.replay()[0] is None
    assert rig.command("stop") is None
    rig.run_for(0.1)
    assert rig.world.get("text") == ""


def test_a_waveform_has_the_text():
    dump = as_vcd(copied().recordings()[0])
    assert all(f's"{text}" ' in dump for text in ("", "A17", "A17!"))


def test_thinning_keeps_a_code_among_empty_readings():
    changes = [Change(n, "A17" if n == 33 else "" if n % 2 else None) for n in range(100)]
    assert Change(33, "A17") in envelope(changes, 10)


def test_checkout_leaves_strings_out():
    assert left_out(cell_map(*EDITS)).keys() >= {"code", "text"}


def test_replay_names_other_text():
    async def other(cell):
        await cell.wait(~checks.equals("code", ""))
        await cell.ensure(checks.custom("an A code", "code")(lambda _: True))
        await cell.set("text", await cell.read("code") + "?")

    assert "A17?" in str(copied().replay(once(other))[0])


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ("123456789", "has 9 characters"),
        ("Größe", "is not ASCII"),
        ("A\0B", "has a NUL"),
        ("A ", "taken for padding"),
        (17, "takes text"),
    ],
)
def test_a_write_that_does_not_fit_is_refused(value, says):
    rig = rig_for(lambda cell: cell.set("text", value))
    rig.start()
    rig.run_for(0.2)
    assert says in str(rig.faults)
    assert set(rig.writes("text")) <= {""}


@pytest.mark.parametrize("raw", ["123456789", "A\xff", "A\0B"])
def test_unfit_text_is_a_bad_reading(raw):
    rig = rig_for(lambda cell: cell.read("code"))
    rig.world.receive("code", raw)
    rig.started().run_for(3)
    assert rig.status.signals["code"].quality == "bad"
    assert rig.codes == ["signal_unknown"]


@pytest.mark.parametrize(
    "check",
    [
        checks.on("code"),
        checks.equals("code", 17),
        checks.between("code", 0),
        checks.equals("a", ""),
    ],
    ids=str,
)
def test_a_check_of_the_wrong_kind_proves_nothing(check):
    rig = rig_for(lambda cell: cell.ensure(~check)).started()
    assert rig.run_to_fault().code == "check_error"


def test_text_that_the_device_loses_holds_the_cell_and_resume_sets_it_again():
    rig = copied()
    rig.world.set("text", "")
    assert rig.run_to_fault().code == "output_changed"
    rig.recover()
    rig.run_for(0.3)
    assert rig.world.get("text") == "A17!"


def test_a_stuck_reader_keeps_its_last_code():
    rig = copied()
    assert rig.world.inject("stuck", "code")
    rig.world.set("code", "B18")
    rig.run_for(0.1)
    assert rig.status.signals["code"].value == "A17"


def test_manual_mode_sets_and_forces_text():
    rig = rig_for(copy)
    assert rig.command("mode", mode="manual") is None
    assert "9 characters" in rig.command("set_output", output="text", value="123456789")
    assert "takes True or False" in rig.command("set_output", output="x", value="true")
    assert "takes text" in rig.command("force", signal="code", value=7, minutes=1)
    assert "takes True or False" in rig.command("force", signal="a", value="on", minutes=1)
    assert rig.command("set_output", output="text", value="007") is None
    rig.run_for(0.5)
    assert rig.command("force", signal="code", value="", minutes=1) is None
    assert rig.world.get("text") == "007"
    assert rig.status.signals["code"].forced


def test_text_is_shown_between_quotes_with_its_control_characters_escaped():
    assert show('01\x1d"é"\r\n') == r'"01\x1d\"é\"\r\n"'
