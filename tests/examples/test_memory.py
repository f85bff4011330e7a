import pytest

from cellctl import checks
from cellctl.examples.catalogue import EXAMPLES
from cellctl.proving import Bench


@pytest.mark.parametrize("example", ["two-nest", "tending", "mixed", "gantry"])
def test_later_cycles_add_no_combined_check_to_those_that_are_kept(example):
    bench = Bench(EXAMPLES[example].io_map)
    bench.start()
    bench.run_cycles(4)
    built = checks._shared_pair.cache_info().misses
    bench.run_cycles(2)
    assert checks._shared_pair.cache_info().misses == built
