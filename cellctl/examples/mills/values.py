"""What the simulated marker writes, and what the simulated gauge finds."""

from itertools import count
from time import strftime

from cellctl.sim import World

BORE_MM = {"P100": 20, "P200": 25, "P300": 32}


def supply(world: World) -> None:
    run, numbers = strftime("%j%H%M%S"), count(1)  # so that no later run repeats a code

    def bore_mm() -> float:
        return BORE_MM[str(world.recipe)] + world.random.uniform(-0.02, 0.02)

    world.supply("code", lambda: f"{run}-{next(numbers):06}", when="marker_go", after_ms=350)
    # Like many a real one, this gauge raises done a little before it has written its result.
    world.supply("bore", bore_mm, when="gauge_go", after_ms=320)
