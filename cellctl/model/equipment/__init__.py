"""The equipment as the map describes it."""

from cellctl.model.equipment.jaws import Current, Gripper, Jaws, Position, Vacuum
from cellctl.model.equipment.machines import Machine
from cellctl.model.equipment.robot import Heartbeat, Pose, RejectRoute, Robot
from cellctl.model.equipment.stations import Holds, Locator, Nest, Place, Station, jaws_of

__all__ = [
    "Current",
    "Gripper",
    "Heartbeat",
    "Holds",
    "Jaws",
    "Locator",
    "Machine",
    "Nest",
    "Place",
    "Pose",
    "Position",
    "RejectRoute",
    "Robot",
    "Station",
    "Vacuum",
    "jaws_of",
]
