"""Nobody reads the output: the pipe is full, or someone has pressed Ctrl-S."""

import json
import re
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.cli.cells import plain_cell
from tests.cli.processes import Browser, cellctl, finish, free_ports, json_lines, started, until
from tests.service.conftest import PASSWORD
from tests.service.stalls import Pipe, Terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix pipes and terminals")

TALKATIVE = """
    import logging, sys, warnings
    from cellctl import checks

    own = logging.getLogger("own")
    own.addHandler(logging.StreamHandler())

    async def main(cell):
        await cell.set("permit", True)
        print("said by print", flush=True)
        print("said on standard error", file=sys.stderr)
        print("said on the original", file=sys.__stdout__, flush=True)
        sys.stdout.buffer.write(b"said in bytes\\n")
        logging.getLogger("library").warning("said by a library")
        own.warning("said by a handler")
        warnings.warn("said by a warning")
        await cell.ensure(checks.on("nest_prox"), within_ms=50)
"""
SAID = [
    *("by print", "on standard error", "on the original", "in bytes"),
    *("by a library", "by a handler", "by a warning"),
]
QUEUED = "from cellctl.service.monitoring.output import queue_output\nqueue_output()\n"
LOST = r"lines were lost from standard output, which was not taking them: (\d+)"


@pytest.fixture(params=[Pipe, Terminal], ids=["pipe", "terminal"])
def outlet(request):
    with closing(request.param()) as outlet:
        yield outlet


def into(outlet):
    return {"stdout": outlet.theirs, "stderr": outlet.theirs}


class BlindBrowser(Browser):
    """Knows the HMI's address without reading it in the output."""

    def __init__(self, process, url):
        self.process, self.url, self._headers = process, url, {}


def trapped_while_stalled(site, tmp_path, outlet):
    """Return the browser and the fault, of a service that could never write a byte."""
    plain_cell(tmp_path, program=TALKATIVE)
    site.sim()
    words = ["user", "add", "ann", "--role", "operator", "--password-stdin"]
    cellctl(*words, cwd=tmp_path, typed=PASSWORD)
    outlet.stall()
    address = f"127.0.0.1:{free_ports(1)[0]}"
    service = site.run("--listen", address, **into(outlet))
    until((tmp_path / "cellctl.db.lock").exists)  # it listens before it opens the journal
    browser = BlindBrowser(service, f"http://{address}").log_in("ann", PASSWORD)
    browser.start()
    return browser, browser.until_fault("condition_not_met")


@pytest.mark.slow
def test_the_cell_still_holds_journals_answers_and_stops(site, tmp_path, outlet):
    browser, fault = trapped_while_stalled(site, tmp_path, outlet)

    assert browser.state()["state"] == "held"
    assert browser.acknowledge(fault) is None
    assert site.values()["permit"] is True
    assert browser.process.end() == 0
    assert site.values()["permit"] is False
    assert [cycle["outcome"] for cycle in site.ask("cycles")] == ["stopped"]


@pytest.mark.slow
def test_everything_arrives_in_order_once_it_is_read_again(site, tmp_path, outlet):
    trapped_while_stalled(site, tmp_path, outlet)
    outlet.resume()

    text = outlet.read_until("condition_not_met")
    assert list(dict.fromkeys(re.findall(r"said ([a-z ]*[a-z])\b(?:\n|\"|  )", text))) == SAID
    assert "were lost" not in text


@pytest.mark.slow
def test_the_simulator_serves_and_ends(site, tmp_path, outlet):
    def is_served():
        with started("io", "read", "io_map.yaml", cwd=tmp_path) as read:
            return read.wait() == 0

    hook = "def setup(world):\n    print('set up', flush=True)\n    world.set('door_open', True)"
    plain_cell(tmp_path, hook=hook)
    outlet.stall()
    with started("sim", "io_map.yaml", cwd=tmp_path, **into(outlet)) as sim:
        until(is_served)
        assert site.values()["door_open"] is True
        assert sim.end() == 0


@pytest.mark.slow
def test_the_demo_runs_its_cycles_and_keeps_its_result_for_the_reader(tmp_path, outlet):
    def completed():
        time.sleep(0.5)  # each look is a process, which would take a core from the demo
        with started("cycles", "--db", "cellctl-sim.db", "--json", cwd=tmp_path) as look:
            look.wait()
            return sum(cycle["outcome"] == "completed" for cycle in json.loads(look.out or "[]"))

    outlet.stall()
    with started("demo", "--headless", "--cycles", 4, cwd=tmp_path, **into(outlet)) as demo:
        until(lambda: completed() == 4)
        outlet.resume()
        assert "link up" in outlet.read_until("Simulated cycles completed: 4.")
        assert demo.wait() == 0


@pytest.mark.slow
def test_checkout_puts_its_output_back_and_ends(site, tmp_path, outlet):
    plain_cell(tmp_path)
    site.sim()
    words = ["io", "checkout", "io_map.yaml", "permit", "--pulse-ms", 60_000]
    with started(*words, cwd=tmp_path, **into(outlet)) as checkout:
        outlet.read_until("anything else skips it. > ")
        outlet.stall()
        checkout.type("write permit\n")
        until(lambda: site.values()["permit"])
        assert checkout.end(signal.SIGTERM) == 130
    assert site.values()["permit"] is False


def test_an_exit_loses_nothing_not_even_a_traceback_or_a_last_word(tmp_path):
    script = """
import atexit
class Last:
    def __del__(self): print("finalised")
last = Last()
atexit.register(print, "at exit")
for number in range(50_000): print("line", number)
raise RuntimeError("a bug")
"""
    result = finish(sys.executable, "-c", QUEUED + script, cwd=tmp_path)
    lines = [f"line {number}" for number in range(50_000)]
    assert result.stdout.splitlines() == [*lines, "at exit", "finalised"]
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "RuntimeError: a bug")


FLOOD = """
import sys
import time
from cellctl.service.monitoring.diagnostics import configure_logging
configure_logging()
for _ in range(20_000): print("x" * 1023)
print('{"event": "flooded"}', file=sys.stderr)
"""


def test_a_flood_is_kept_to_4_mib_and_every_other_line_is_counted(tmp_path):
    program = [sys.executable, "-c", QUEUED + FLOOD + "sys.stdin.read()"]
    with closing(Pipe()) as pipe:
        pipe.stall()
        with started(cwd=tmp_path, program=program, stdout=pipe.theirs) as flood:
            until(lambda: "flooded" in flood.err)
            until(lambda: pipe.read_until("") and re.search(LOST, flood.err))
            [report] = json_lines(flood.err)[1:]
        kept = pipe.read_until("").splitlines()
    assert set(kept) == {"x" * 1023}
    assert 4096 <= len(kept) <= 4096 + 16  # and what the stuck write holds
    assert len(kept) + int(re.fullmatch(LOST, report["event"])[1]) == 20_000


def test_an_exit_that_nobody_reads_says_what_it_lost(tmp_path):
    with closing(Pipe()) as pipe:
        pipe.stall()
        options = {"stdout": pipe.theirs, "stdin": subprocess.DEVNULL}
        with started(cwd=tmp_path, program=[sys.executable, "-c", QUEUED + FLOOD], **options) as it:
            assert it.wait() == 0
            assert re.findall(LOST, it.err) == ["20000"]
