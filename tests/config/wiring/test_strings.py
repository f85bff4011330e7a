import pytest

from tests.config.maps import CELL, assert_one_problem, edit, parse, problems

HEAD = """\
version: 1
cell: test
devices:
  plc: {driver: modbus, host: 127.0.0.1}
  arm: {driver: modbus, host: 127.0.0.1, port: 5021, profile: fanuc}
  ua: {driver: opcua, url: "opc.tcp://127.0.0.1:4840"}
  logix: {driver: ethernet_ip, host: 127.0.0.1}
"""
STRING = "type: string, length: 8"
AT = 'device: plc, address: "holding:0"'
CODE = f"inputs:\n  code: {{{AT}, {STRING}}}\n"


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (f"{AT}, type: string", 'needs "length"'),
        (f"{AT}, type: string, length: 0", "greater than or equal to 1"),
        (f"{AT}, type: string, length: 1001", "less than or equal to 1000"),
        (f"{AT}, type: string, length: 251", "one Modbus read carries at most 250"),
        (f"{AT}, length: 8", "only for type: string"),
        (f"{AT}, {STRING}, scale: 2", "scale is only for a number"),
        (f"{AT}, {STRING}, invert: true", "invert is only for a bool"),
        (f"{AT}, {STRING}, debounce_ms: 5", "debounce_ms is only for a bool"),
        (f"{AT}, {STRING}, word_order: little", "has no word_order"),
        (f'device: plc, address: "coil:0", {STRING}', "that is one bit"),
        (f'device: plc, address: "holding:65533", {STRING}', "runs past the last"),
        (f'device: arm, address: "R[1]", {STRING}', "holds a number"),
        (f"device: logix, address: Code.3, {STRING}", "that is one bit"),
        (f'device: ua, address: "ns=2;s=A", {STRING}, byte_order: little', "only Modbus"),
    ],
)
def test_a_wrong_string_input_is_refused(entry, says):
    assert_one_problem(f"{HEAD}inputs:\n  code: {{{entry}}}\n", "code:", says)


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (f"{AT}, type: string, length: 247, on_stop: keep", "write carries at most 246"),
        (f"{AT}, {STRING}, on_stop: off", "write keep or empty"),
        (f"{AT}, {STRING}, on_stop: kep", "or empty for a string"),
        (f"{AT}, {STRING}", 'needs "on_stop"'),
        (f"{AT}, on_stop: empty", "needs type: string"),
        (f"{AT}, on_stop: keep, padding: space", "only for type: string"),
        (f"device: logix, address: T, {STRING}, on_stop: keep, padding: space", "its own length"),
    ],
)
def test_a_wrong_string_output_is_refused(entry, says):
    assert_one_problem(f"{HEAD}outputs:\n  text: {{{entry}}}\n", "text:", says)


def test_a_string_output_claims_all_of_its_registers():
    outputs = f"outputs:\n  text: {{{AT}, type: string, length: 7, on_stop: empty}}\n"
    after = '  next: {device: plc, address: "holding:%d", on_stop: keep}\n'
    assert_one_problem(HEAD + outputs + after % 3, "next:", 'overlaps output "text"')
    assert parse(HEAD + outputs + after % 4).signals["text"].on_stop == ""


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("present: in_prox", "present: code", "needs a bool for present"),
        ("pick: in_at}", "pick: in_at, window_mm: 2, locate: {x: code}}", "needs a number for x"),
        ("pick: in_at}", "pick: in_at, access: {code: on}}", "needs a bool for access"),
        ("[beat]}", "[beat], inputs: [code]}", "to be a bool or a number"),
        ("[beat]}", "[beat, text]}", "to be a bool or an unscaled integer"),
        ("close: grip,", "close: text,", "needs a bool for close"),
        ("\nrobot:", "\ninterlocks: {lamp: {on_if: {code: on}}}\nrobot:", "needs a bool for on_if"),
        ("\nrobot:", "\nuop: {start: text}\nrobot:", "needs a bool for start"),
        ("\nrobot:", "\nsim: {follow: {code: {output: lamp}}}\nrobot:", "cannot copy"),
        ("\nrobot:", "\nsim: {inputs: {code: 123456789}}\nrobot:", "has 9 characters"),
        ("5020}", '5020, signature: {address: "input:9", value: 1, type: string}}', "whole number"),
    ],
)
def test_a_string_cannot_take_the_role_of_a_bit_or_a_number(old, new, says):
    text = f'outputs:\n  text: {{device: plc, address: "holding:20", {STRING}, on_stop: keep}}\n'
    cell = edit("\ninputs:\n", f"\n{CODE}", edit("outputs:\n", text, CELL))
    [(_, message)] = problems(edit(old, new, cell))
    assert says in message


@pytest.mark.parametrize("text", ["007", "on", "1e3"])
def test_the_simulator_starts_a_string_as_it_is_spelled(text):
    assert parse(f"{HEAD}{CODE}sim: {{inputs: {{code: {text}}}}}").sim.inputs == {"code": text}
