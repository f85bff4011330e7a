"""The simulator can tell a careless program from a careful one."""

import pytest

from cellctl.config import parse_map
from cellctl.model.errors import InputError, ProgramError
from cellctl.proving import Bench
from cellctl.sim import World
from tests.support import DEMO, cell_map

FREE, STRAIGHT = 1, 2


class Pendant:
    """Drives the world through its registers, with no engine to prevent anything."""

    def __init__(self, parts=()):
        self.world, self.now_us, self.number = World(cell_map(), parts=parts), 0, 0
        self.wait(0.2)
        self.world.receive("robot.run", 1)

    def wait(self, seconds, beating=True):
        for _ in range(round(seconds * 10)):
            self.now_us += 100_000
            self.world.advance(self.now_us)
            if beating:
                self.world.receive("beat", self.now_us // 100_000)

    def send(self, pose, job=FREE, speed=100):
        self.number += 1
        values = {"job": job, "pose": pose, "tool": 1, "speed": speed, "number": self.number}
        for name, value in values.items():
            self.world.receive(f"robot.{name}", value)

    def move(self, pose, job=FREE):
        self.send(pose, job)
        self.wait(1)

    def enter(self, approach):
        self.move(approach)
        self.move(approach + 1, STRAIGHT)

    def grip(self, closing=True):
        self.world.receive("grip", closing)
        self.wait(0.3)

    def take(self, approach):
        self.enter(approach)
        self.grip()
        self.move(approach, STRAIGHT)


def test_a_part_goes_where_the_jaws_take_it():
    hand = Pendant(["fixture.left"])
    hand.take(20)
    hand.enter(30)
    hand.grip(False)
    hand.move(30, STRAIGHT)
    places = ("fixture.left", "gripper", "fixture.right")
    assert [hand.world.has_part(place) for place in places] == [False, False, True]
    assert (hand.world.damage, hand.world.get("robot.result")) == ([], 61)


@pytest.mark.parametrize(
    ("mistake", "damage"),
    [
        (lambda h: (h.take(20), h.enter(30)), "a second part was driven into the right nest"),
        (lambda h: (h.grip(), h.enter(20)), "the jaws hit the part in the left nest"),
        (lambda h: (h.take(20), h.grip(False)), "the gripper dropped its part"),
        (lambda h: h.move(21, STRAIGHT), "the tool entered the left nest from the side"),
        (lambda h: (h.enter(20), h.move(1)), "the tool left the left nest sideways"),
        (lambda h: h.take(50), "the robot pulled at a part clamped in the vise"),
    ],
)
def test_damage_is_judged_from_the_truth(mistake, damage):
    hand = Pendant(["fixture.left", "fixture.right", "vise"])
    mistake(hand)
    assert hand.world.damage == [damage]


def test_jaws_that_close_on_nothing_pass_the_closed_switch_first():
    world = World(cell_map())
    world.receive("grip", True)
    seen = []
    for now_ms in (1, 125, 140):
        world.advance(now_ms * 1000)
        seen.append([world.get(name) for name in ("opened", "closed", "overtravel")])
    assert seen == [[False, False, False], [False, True, False], [False, True, True]]


def test_a_sensor_shows_the_truth_whoever_else_drives_its_wire():
    world = World(cell_map(), parts=["fixture.left"])
    prox = cell_map().nests["fixture.left"].present
    world.set(prox, False)
    world.receive("opened", False)
    assert (world.get(prox), world.get("opened")) == (True, True)


def test_the_watchdog_latches_until_the_robot_has_been_held():
    hand = Pendant()
    hand.send(2, speed=10)
    hand.wait(1.1, beating=False)
    hand.wait(10)
    assert (hand.world.get("robot.status"), hand.world.visited) == (2, [])
    hand.world.receive("robot.run", 0)
    hand.world.receive("robot.run", 1)
    hand.wait(6)
    assert (hand.world.get("robot.status"), hand.world.visited) == (0, ["perch"])


def test_a_seed_gives_the_same_failures_every_time():
    def struck(seed):
        world = World(cell_map(("chance: 0.05", "chance: 0.5"), path=DEMO), seed=seed)
        fired = []
        for _ in range(30):
            world.failures.armed.clear()
            for listener in world.mechanics.on_lay:
                listener(None, 1)
            fired.append(bool(world.failures.armed))
        return fired

    assert struck(1) == struck(1) != struck(2)


def test_an_injection_names_a_wrong_kind_or_target():
    world = World(cell_map())
    with pytest.raises(ProgramError, match='did you mean "part_missing"'):
        world.inject("part_misssing", "vise")
    with pytest.raises(ProgramError, match='no gripper "vise"'):
        world.inject("slip", "vise")
    assert world.inject("part_missing", "vise") is False


MACHINE = """
version: 1
cell: machine
program: code.py:main
devices:
  cnc: {driver: modbus, host: 127.0.0.1}
inputs:
  door_shut: {device: cnc, address: "discrete:0", invert: true}
  done:      {device: cnc, address: "discrete:1"}
outputs:
  shut_door: {device: cnc, address: "coil:0", on_stop: keep}
  start:     {device: cnc, address: "coil:1", on_stop: off}
sim:
  follow:
    door_shut: {output: shut_door, after_ms: 800}
  hook: code.py:machine
"""
CODE = """
from cellctl.checks import on

async def main(cell):
    await cell.set("shut_door", True)
    await cell.ensure(on("door_shut"))
    await cell.pulse("start", 100)
    await cell.ensure(on("done"), within_ms=60_000)

def machine(world):
    def on_start(pressed):
        if pressed and world.get("door_shut"):
            world.after(30_000, lambda: world.set("done", True))

    world.on("start", on_start)
"""


def test_a_users_door_and_machine_are_modelled_by_follow_and_a_hook(tmp_path):
    (tmp_path / "code.py").write_text(CODE)
    bench = Bench(parse_map(MACHINE, tmp_path / "io_map.yaml"))
    bench.start()
    bench.run_cycles(1)
    assert 30_800 < bench.world.now_ms < 31_000


def test_a_hook_that_fails_is_reported_at_its_line(tmp_path):
    (tmp_path / "code.py").write_text(CODE.replace('world.on("start"', 'world.on("strat"'))
    with pytest.raises(InputError, match=r'code\.py:15: .*did you mean "start"'):
        Bench(parse_map(MACHINE, tmp_path / "io_map.yaml"))
