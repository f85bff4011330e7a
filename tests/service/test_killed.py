"""The tending cell, with the simulator and the service as two processes, and a real kill -9."""

import re
import signal
from textwrap import dedent

import pytest

from cellctl.journal import Journal
from cellctl.model.steps.events import Kind
from tests.cli.cells import example_cell
from tests.cli.processes import until

# At each cue the simulator stands still until the service is dead, so that every kill lands at the
# same point however busy the machine is. For the same reason the lathe ends its cycle when the
# test says so, and not by the clock.
CUES = """
    import time
    from pathlib import Path

    def setup(world):
        cues = {
            "transfer": lambda: world.has_part("raw") and world.robot_near == "lathe_door",
            "loading": lambda: world.get("clamp"),
            "machining": lambda: world.get("in_cycle") and world.robot_near == "lathe_door",
            "unloading": lambda: world.get("done_grip"),
        }

        def look():
            if cues and cues[name := next(iter(cues))]():
                del cues[name]
                print("cue", name, flush=True)
                while not Path(name).exists():
                    time.sleep(0.01)
            if world.get("in_cycle") and Path("finish").exists():
                world.repair()
            world.after(5, look)

        look()
        world.on("in_cycle", lambda is_on: is_on and world.inject("machine_hang", "lathe"))
        outputs = ["open_door", "robot_clear", "clamp", "unclamp", "raw_grip", "done_grip"]
        for name in [*outputs, "cycle_start", "robot.number", "robot.run"]:
            world.on(name, lambda value, name=name: print("wrote", name, value, flush=True))
"""
SENSORS = {"chuck": "chuck_prox", "raw": "raw_beam", "done": "done_beam"}


def parts(state):
    return {place["name"]: place["part"] for place in state["places"] if place["part"]}


def has_logged_pickup(db):
    with Journal.open(db) as journal:
        return any(e.kind is Kind.CUSTODY and e.data["owner"] == "raw" for e in journal.events())


def come_back(site):
    """Start the service again, and return it with its state once it has read every signal."""
    browser = site.live()
    state = browser.until(lambda s: all(v["quality"] == "good" for v in s["signals"].values()))
    assert state["state"] == "stopped"
    return browser, state


def carry_on(state):
    return next((o["label"] for o in state["recoveries"] if o["command"] == "carry_on"), None)


def recover(browser):
    """Reset, and carry on if that is offered. Return the offer, once the cell may start."""
    browser.press("reset")
    offer = carry_on(browser.until(lambda s: carry_on(s) or s["refusals"]["start"] is None))
    if offer:
        assert browser.command("carry_on") is None
    state = browser.until(lambda state: state["refusals"]["start"] is None)
    for place, sensor in SENSORS.items():
        assert (place in parts(state)) == state["signals"][sensor]["value"]
    assert not any(part["uncertain"] for part in parts(state).values())
    return offer


@pytest.mark.slow
def test_a_killed_cell_comes_back_stopped_and_recovers_with_no_hand_and_no_damage(site, tmp_path):
    (tmp_path / "cues.py").write_text(dedent(CUES))
    times = {"lathe": {"door_ms": 300, "cycle_ms": 300}}
    io_map = example_cell(tmp_path, "tending", hook="cues.py:setup", machines=times)
    text = re.sub(r"(shortest_ms:\s+)\d+", r"\g<1>0", io_map.read_text())
    io_map.write_text(text.replace("cycle_ms: 30000", "cycle_ms: 600000"))
    sim, browser = site.sim(), site.live()

    def kill_at(cue):
        sim.expect(f"cue {cue}\n")
        browser.process.end(signal.SIGKILL)
        (tmp_path / cue).touch()
        site.values()  # by its answer, the simulator has taken all that the dead service sent
        before = len(sim.out)
        back = come_back(site)
        written = set(re.findall(r"wrote (.*)", sim.out[before:]))
        assert written <= {"robot.run 0", "cycle_start False", "robot_clear False"}  # stop levels
        return back

    browser.start()
    until(lambda: has_logged_pickup(site.db))  # or the operator would be asked where the part is
    browser, state = kill_at("transfer")
    assert parts(state)["raw"]["id"] == 1
    recover(browser)

    browser.press("start")
    browser, state = kill_at("loading")
    assert (parts(state)["raw"]["toward"], parts(state)["raw"]["uncertain"]) == ("chuck", True)
    assert recover(browser) == "Carry on: finish loading the chuck"

    browser.press("start")
    browser, state = kill_at("machining")
    assert (parts(state)["chuck"]["id"], state["signals"]["in_cycle"]["value"]) == (1, True)
    recover(browser)
    (tmp_path / "finish").touch()

    browser.press("start")
    browser, state = kill_at("unloading")
    # The service that came back in mid-cycle has seen the end of it.
    assert parts(state)["chuck"]["condition"] == "finished"
    assert recover(browser) == "Carry on: finish unloading the chuck"

    browser.press("start")
    assert browser.until(lambda state: state["completed"] >= 2 or state["faults"])["faults"] == []
    assert browser.process.end() == sim.end() == 0
    assert "Damage" not in sim.out
    site.ask("replay", "--all")
