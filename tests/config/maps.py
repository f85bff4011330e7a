"""A sound map that uses every section, and ways to spoil it."""

from pathlib import Path

import pytest

from cellctl.config import MapError, parse_map
from cellctl.examples.catalogue import EXAMPLES

CELL = """\
version: 1
cell: test
devices:
  plc: {driver: modbus, host: 127.0.0.1, port: 5020}
  arm: {driver: modbus, host: 127.0.0.1, port: 5021}
inputs:
  in_prox: {device: plc, address: "discrete:0"}
  left_prox: {device: plc, address: "discrete:1"}
  right_prox: {device: plc, address: "discrete:2"}
  vice_open: {device: plc, address: "discrete:3"}
  vice_shut: {device: plc, address: "discrete:4"}
  door: {device: plc, address: "discrete:5"}
  air: {device: plc, address: "input:0", type: int16, scale: 0.01}
  grip_open: {device: arm, address: "discrete:0"}
  grip_shut: {device: arm, address: "discrete:1"}
  grip_over: {device: arm, address: "discrete:2"}
outputs:
  lamp: {device: plc, address: "coil:0", on_stop: off}
  vice: {device: plc, address: "coil:1", on_stop: keep}
  grip: {device: arm, address: "coil:0", on_stop: keep}
  beat: {device: arm, address: "holding:99", on_stop: keep}
heartbeat: {outputs: [beat]}
robot:
  device: arm
  registers: "holding:100"
  poses:
    in_above: 10
    in_at: 11
    above: 20
    left_at: 21
    right_at: 22
grippers:
  hand: {close: grip, opened: grip_open, closed: grip_shut, overtravel: grip_over}
stations:
  in_feed: {present: in_prox, approach: in_above, pick: in_at}
  fixture:
    nests:
      left:
        present: left_prox
        approach: above
        pick: left_at
        clamp: {close: vice, opened: vice_open, closed: vice_shut}
      2: {present: right_prox, approach: above, pick: right_at, retreat: in_above}
"""

HEAD = "version: 1\ncell: test\ndevices:\n  plc: {driver: modbus, host: 127.0.0.1}\n"  # 4 lines
MILLS, DIAL = (EXAMPLES[name].io_map.read_text(encoding="utf-8") for name in ("mills", "dial"))


def parse(text):
    return parse_map(text, Path("io_map.yaml"))


def problems(text):
    with pytest.raises(MapError) as caught:
        parse(text)
    return [(problem.line, problem.message) for problem in caught.value.problems]


def edit(old, new, text=CELL):
    assert text.count(old) == 1
    return text.replace(old, new)


def line_of(text, fragment):
    return text.count("\n", 0, text.index(fragment)) + 1


def assert_one_problem(text, at, says):
    """Assert that the only problem is on the first line that has `at`."""
    [(line, message)] = problems(text)
    assert says in message
    assert line == line_of(text, at)


def assert_mistake(text, old, new, says, at=None):
    """Make a mistake at the first `old`. Its one problem is on that line, or on that of `at`."""
    spoiled = text.replace(old, new, 1)
    [(line, message)] = problems(spoiled)
    assert says in message
    assert line == (line_of(spoiled, at) if at else line_of(text, old))
