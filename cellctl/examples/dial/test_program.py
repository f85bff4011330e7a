"""Runs the program against the simulated cell, on simulated time. Run it with `pytest`.

`bench` is the cell of io_map.yaml, already started. Any damage to it fails the test.
"""


def test_two_parts_leave_as_one(bench):
    bench.run_cycles(4)

    assert bench.world.delivered == 8  # the table takes two cycles to fill
    assert bench.status.delivered == 8


def test_a_power_cut_in_mid_turn_loses_nothing(bench):
    bench.run_cycles(2)
    bench.run_until(lambda: not bench.world.get("locked"))
    bench.restart(power_cut=True)

    bench.attend(cycles=2)
    assert (bench.world.delivered, bench.world.rejected) == (12, 0)
