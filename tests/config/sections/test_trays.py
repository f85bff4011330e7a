"""A tray's grid and swap, and the mistakes that people make in them."""

import pytest

from tests.config.maps import MILLS, assert_mistake, parse

GRID = "{rows: 4, columns: 6, pitch_mm: [90, 70]}"


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (GRID, "4x6", "must be a mapping"),
        ("columns: 6", "cols: 6", 'did you mean "columns"?'),
        ("rows: 4", "rows: 0", "greater than or equal to 1"),
        ("[90, 70]", "90", "takes a list"),
        ("[90, 70]", "[90,5, 70]", "takes two values"),
        ("[90, 70]", "[90mm, 70]", "write a finite number"),
        ("[90, 70]", "[0.09, 0.07]", "to tell pockets apart"),
        ("[90, 70]", "[900, 700]", "the robot's largest offset"),
        ("rows: 4", "rows: 400", "2,400 pockets"),
    ],
)
def test_a_mistake_in_a_grid_gets_one_message(old, new, says):
    assert_mistake(MILLS, old, new, says)


@pytest.mark.parametrize(
    ("old", "new", "says", "at"),
    [
        ("present: left_shut, ", "", 'needs "present"', None),
        ("present: left_shut", "present: left_lock", "is an output", None),
        ("present: left_shut", "present: bore", "needs a bool", None),
        ("present: right_shut", "present: left_shut", 'is already "present"', None),
        ("lock: left_lock", "lock: left_shut", "is an input", None),
        ("lamp: left_lamp", "lamp: left_lock", 'is already "lock"', None),
        (
            '"coil:0", on_stop: keep',
            '"coil:0", on_stop: off',
            "frees it under the robot",
            "swap: {",
        ),
        ("marker_go: {on_if", "left_lock: {on_if", "only the engine sets", None),
    ],
)
def test_a_mistake_in_a_swap_gets_one_message(old, new, says, at):
    assert_mistake(MILLS, old, new, says, at)


@pytest.mark.parametrize(
    ("old", "new", "says", "at"),
    [
        ("    holds: tray\n", "", "needs holds: tray", None),
        ("holds: tray", "holds: drawer", "choose from one", None),
        ("label: left drawer\n", "joins: flip\n", 'takes no "joins"', None),
        ("    parts_arrive: true\n    parts_leave: true\n", "", "or both", "  left:\n"),
    ],
)
def test_a_mistake_in_what_a_tray_is_gets_one_message(old, new, says, at):
    assert_mistake(MILLS, old, new, says, at)


def test_pockets_are_counted_a_row_at_a_time_and_a_pitch_may_be_negative():
    grid = parse(MILLS.replace("[90, 70]", "[90, -70]")).nests["left"].grid
    assert (grid.size, grid.offset_mm(8)) == (24, (90, -70, 0))
