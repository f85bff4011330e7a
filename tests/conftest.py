"""For every test. Those that are marked `slow` run only with `--slow`."""

import gc
import os

import pytest
import structlog


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--full", action="store_true", help="run whole sweeps instead of samples")


def pytest_configure(config):
    text = "slow(but): run only with --slow, but for the cases whose id contains `but`"
    config.addinivalue_line("markers", text)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if _is_slow(item)])
        items[:] = [item for item in items if not _is_slow(item)]


def pytest_collection_finish():
    """The collector would otherwise go through every test and every bench's steps all the time."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # many tests mostly wait for a process of their own


@pytest.fixture
def sample(request):
    """`sample(cases, every, first)` gives a part of a long sweep, or all of it with `--full`."""
    if request.config.getoption("--full"):
        return lambda cases, every, first: cases
    return lambda cases, every, first: cases[first % every :: every]


@pytest.fixture(autouse=True)
def _usual_logging():
    """A command that runs in the test's process sets a level, which would hide a later log."""
    yield
    structlog.reset_defaults()


def _is_slow(item):
    marker = item.get_closest_marker("slow")
    kept = marker and marker.kwargs.get("but")
    return marker is not None and not (kept and kept in item.name)
