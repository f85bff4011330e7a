"""The lathe, for the simulator: its door, its cycle, and what would damage it."""

from collections.abc import Callable

from cellctl.sim import World

DOOR_MS = 800
CYCLE_MS = 6000
INSIDE = ("chuck_front", "chuck_at")


def model(world: World) -> None:
    lathe = Lathe(world)
    world.set("door_shut", True)
    world.set("complete", world.has_part("chuck"))  # it has finished what the last run left it
    world.on("open_door", lathe.work_door)
    world.on("cycle_start", lathe.start)


class Lathe:
    def __init__(self, world: World) -> None:
        self._world = world
        self._stop_door: Callable[[], None] = lambda: None
        self._machined: set[int | None] = set()

    def work_door(self, opening: object) -> None:
        world = self._world
        if opening and world.get("in_cycle"):
            world.report("the door was opened in mid-cycle")
        if not opening and world.robot_near in INSIDE:
            world.report("the door was shut on the robot")
        world.set("door_open", False)
        world.set("door_shut", False)
        self._stop_door()
        end = "door_open" if opening else "door_shut"
        self._stop_door = world.after(DOOR_MS, lambda: world.set(end, True))

    def start(self, pressed: object) -> None:
        world = self._world
        ready = world.get("door_shut") and world.get("robot_clear") and not world.get("in_cycle")
        if not (pressed and ready):
            return
        part = world.serial("chuck")
        if part is None or not (world.get("chuck_shut") and world.get("chuck_seat")):
            world.report("the lathe was started without a part seated and clamped")
        elif part in self._machined:
            world.report("a part was machined twice")
        self._machined.add(part)
        world.set("complete", False)
        world.set("in_cycle", True)
        world.after(CYCLE_MS, self._finish)

    def _finish(self) -> None:
        self._world.set("complete", True)
        self._world.set("in_cycle", False)
