"""Runs the program against the simulated cell, on simulated time. Run it with `pytest`.

`bench` is the cell of io_map.yaml, already started. Any damage to it fails the test.
"""


def test_a_batch_makes_its_quantity_and_empties_the_cell(bench):
    bench.command("set_setting", setting="batch", value=3)
    bench.run_until(lambda: bench.status.state == "complete")

    assert bench.world.pockets("left")[:4] == ["finished", "finished", "finished", "raw"]
    assert [place.name for place in bench.status.places if place.part] == []


def test_an_empty_pocket_is_skipped(bench):
    bench.run_cycles(1)
    bench.world.inject("part_missing", "left")
    bench.run_cycles(1)

    assert bench.status.units["nest:left"]["pockets"][:4] == ["empty", "skipped", "empty", "raw"]
