"""A supervisor for robot cells. These names, `checks` and `sequences` are all a program needs."""

from importlib import import_module
from typing import TYPE_CHECKING

from cellctl.version import __version__

if TYPE_CHECKING:
    from cellctl import checks
    from cellctl.checks import Check, Verdict
    from cellctl.engine import Cell
    from cellctl.model.equipment import Gripper, Indexer, Jaws, Machine, Nest, Pocket, Pose, Station
    from cellctl.model.parts.condition import Condition
    from cellctl.model.parts.part import Part
    from cellctl.model.robot.led import Request
    from cellctl.model.settings.recipes import Recipe
    from cellctl.model.status import Batch
    from cellctl.model.steps.calls import Response
else:  # every command imports this package, and one that only reads history needs no engine
    _HOMES = {
        "checks": ("Check", "Verdict"),
        "engine": ("Cell",),
        "model.steps.calls": ("Response",),
        "model.parts.condition": ("Condition",),
        "model.parts.part": ("Part",),
        "model.equipment": (
            "Gripper",
            "Indexer",
            "Jaws",
            "Machine",
            "Nest",
            "Pocket",
            "Pose",
            "Station",
        ),
        "model.settings.recipes": ("Recipe",),
        "model.status": ("Batch",),
        "model.robot.led": ("Request",),
    }

    def __getattr__(name):
        if name == "checks":
            return import_module("cellctl.checks")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"cellctl.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Batch",
    "Cell",
    "Check",
    "Condition",
    "Gripper",
    "Indexer",
    "Jaws",
    "Machine",
    "Nest",
    "Part",
    "Pocket",
    "Pose",
    "Recipe",
    "Request",
    "Response",
    "Station",
    "Verdict",
    "__version__",
    "checks",
]
