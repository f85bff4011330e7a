"""What must hold for an output to be switched."""

from dataclasses import dataclass
from typing import NamedTuple

from cellctl.model.equipment.robot import Pose

Levels = tuple[tuple[str, bool], ...]  # what each of some bits must show


class Zone(NamedTuple):
    """A machine, a station or a nest, as the poses at which the robot is there."""

    label: str
    poses: frozenset[Pose]


@dataclass(frozen=True, slots=True, kw_only=True)
class Interlock:
    on_if: Levels = ()  # for a number, on is anything but 0
    off_if: Levels = ()
    robot_clear_of: tuple[Zone, ...] = ()  # while it is on
