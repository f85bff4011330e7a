"""Index tables, and the mistakes that people make in them."""

import pytest

from tests.config.maps import DIAL, assert_mistake, parse

POSITIONS = "[load, fit, unload]"


@pytest.mark.parametrize(
    ("old", "new", "says", "at"),
    [
        (POSITIONS, "3", "takes a list", None),
        (POSITIONS, "[load]", "at least two positions", None),
        (POSITIONS, "[load, fitt, unload]", 'did you mean "fit"?', None),
        (POSITIONS, "[load, fit, load]", "on a table already", None),
        (POSITIONS, "[load, fit, top]", "list the nest that it joins them to", None),
        (POSITIONS, "[bases, load, fit]", "arrive or leave by themselves", None),
        (POSITIONS, "[load, fit, belt]", "holds a belt", None),
        (POSITIONS, "[load, unload]", "unless it is among an indexer's positions", "  fit:\n"),
    ],
)
def test_a_mistake_in_the_positions_gets_one_message(old, new, says, at):
    assert_mistake(DIAL, old, new, says, at)


@pytest.mark.parametrize(
    ("old", "new", "says", "at"),
    [
        ("outside: home", "outside: top_above", "a pose on it", None),
        ("outside: home", "outside: load_at", "a pose on it", None),
        ("index: turn", "index: locked", "is an input", None),
        ("in_position: locked", "in_position: load_1", 'is already "present"', None),
        ("travel_ms: 1500", "shortest_ms: 4000", "less than travel_ms", None),
        ("on_stop: off", "on_stop: keep", "to have on_stop: off", "index: turn"),
    ],
)
def test_a_mistake_in_another_key_gets_one_message(old, new, says, at):
    assert_mistake(DIAL, old, new, says, at)


def test_positions_of_different_sizes_are_named():
    text = DIAL.replace("  top:\n", "  idle: {}\n  top:\n")
    assert_mistake(text, POSITIONS, "[load, fit, idle]", '"load" has 4 and "idle" has 1')


def test_a_turn_takes_each_part_to_its_own_lane_of_the_next_position():
    onward = parse(DIAL).indexers["dial"].onward
    assert (onward["load.2"], onward["unload.4"]) == ("fit.2", "load.4")
