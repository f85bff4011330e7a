import os
from contextlib import ExitStack

import pytest

from tests.browser.harness import find_chromium, launched, opened, simulated


# Not the session's: Playwright keeps an event loop running, which no async test elsewhere may meet.
@pytest.fixture(scope="package")
def chromium():
    if find_chromium() is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH; on Debian: apt-get install chromium-headless-shell")
    with launched() as browser:
        yield browser


@pytest.fixture
def run_cell(chromium):
    """`run_cell(io_map, *edits)` starts a service for this test; see `harness.simulated`."""
    with ExitStack() as stack:
        yield lambda *args: stack.enter_context(simulated(*args))


@pytest.fixture
def cell(run_cell):
    """The two-nest cell, stopped."""
    return run_cell()


@pytest.fixture
def panel(chromium, run_cell):  # after `run_cell`, so that pages close before their services
    """`panel(cell, role, route, size)` opens a page for this test; see `harness.opened`."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(opened(chromium, *args, **options))
