"""Every mistake is reported in one run, at its line, and only once."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellctl.config import MapError
from cellctl.config.specs import names
from tests.config.maps import CELL, HEAD, assert_one_problem, edit, parse, problems


def test_mistakes_of_every_kind_arrive_together_in_line_order():
    text = f"""{HEAD}outputs:
  lamp:
    device: plc
    address: discrete:0
    lable: Lamp
inputs:
  nest_prox: {{device: pcl, address: coil:0, debounce_ms: soon}}
  nest_prox: {{device: plc, address: coil:1}}
"""
    with pytest.raises(MapError) as caught:
        parse(text)
    assert str(caught.value).splitlines() == [
        'io_map.yaml:6: output "lamp" needs "on_stop": what it becomes on stop, abort, reset and '
        "shutdown: keep, on, off, empty or a number",
        'io_map.yaml:8: output "lamp" is at "discrete:0", but the discrete table is read-only; '
        "use a coil or a holding register",
        'io_map.yaml:9: output "lamp" has an unknown key "lable"; did you mean "label"?',
        'io_map.yaml:11: input "nest_prox" has debounce_ms "soon"; write a whole number, '
        "without a unit",
        'io_map.yaml:11: input "nest_prox" names device "pcl"; did you mean "plc"?',
        'io_map.yaml:12: duplicate key "nest_prox", first on line 11; rename or remove one',
    ]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("in_prox: {device: plc, address", "in_prox: {device: plc, adress", '"address"?'),
        ("in_prox: {device: plc,", "in_prox: {device:plc,", "space after the colon"),
        ('in_prox: {device: plc, address: "discrete:0"}', "in_prox: 3", "must be a mapping"),
        ("inputs:", "input:", '"inputs"?'),
        ("devices:", "Devices:", '"devices"?'),
        ("robot:", "robots:", '"robot"?'),
        ("heartbeat:", "hartbeat:", '"heartbeat"?'),
        ("poses:", "pose:", '"poses"?'),
        ("nests:", "nest:", '"nests"?'),
        ("clamp:", "clmap:", '"clamp"?'),
        ("cell: test", "colour: red\ncell: test", "unknown key"),
        ("version: 1", "version: 2", "reads only version 1"),
    ],
)
def test_one_mistake_is_one_problem(old, new, says):
    sim = "sim: {failures: [{kind: jam, target: fixture.left.clamp, at_ms: 1}]}\n"
    assert_one_problem(edit(old, new) + sim, new, says)


def test_a_repeated_section_does_not_make_its_names_unknown():
    text = edit("  grip_open: {", "inputs: # again\n  grip_open: {")
    assert_one_problem(text, "# again", 'duplicate key "inputs", first on line 6')


def test_a_section_of_the_wrong_form_does_not_make_its_names_unknown():
    text = "version: 1\ncell: x\ndevices: [plc]\ninputs: {a: {device: plc, address: coil:0}}"
    assert_one_problem(text, "devices", "not a list")


def test_a_mistake_under_an_anchor_is_reported_once():
    text = HEAD + "inputs:\n  a: &a {device: pcl, address: coil:0}\n  b: {<<: *a}\n  c: *a\n"
    assert_one_problem(text, "&a", 'did you mean "plc"')


@pytest.mark.parametrize("copy", ["*a", "{<<: *a}"])
def test_a_clash_through_an_alias_is_reported_at_the_alias(copy):
    text = f"{HEAD}outputs:\n  a: &a {{device: plc, address: coil:0, on_stop: off}}\n  b: {copy}\n"
    assert_one_problem(text, "*a", "overlaps")


def test_a_problem_is_one_line_whatever_it_quotes():
    [(_, message)] = problems(HEAD + 'scan_ms: "1\\n0\\u200b"')
    assert r'"1\n0\u200b"' in message


def test_the_search_for_suggestions_is_bounded(monkeypatch):
    searches = []
    monkeypatch.setattr(names, "_COMPARISONS", 3)
    monkeypatch.setattr(names, "suggest", lambda name, known: searches.append(name) or "")
    entries = "".join(f"  x{n}: {{device: d{n}, address: coil:0}}\n" for n in range(10))
    assert len(problems(f"{HEAD}inputs:\n{entries}")) == 10
    assert len(searches) == 3


WORDS = [word.span() for word in re.finditer(r'\{.*\}|"[^"]*"|[\w.]+', CELL)]
WORDS += [word.span() for word in re.finditer(r"[\w.]+", CELL)]
SLIPS = ["", "null", "[]", "[x]", "{}", "{x: 1}", "-1", "on", "nests", "grip", "*x", "<<", "'", ":"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(WORDS), st.sampled_from(SLIPS))
def test_no_slip_of_the_hand_gives_a_traceback(span, slip):
    with suppress(MapError):
        parse(CELL[: span[0]] + slip + CELL[span[1] :])
