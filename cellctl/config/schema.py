"""The top level of a map. Each section's keys are in a `*_schema`, `panel` or `protocols`."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, WithJsonSchema

from cellctl.config.jaws_schema import GripperSpec
from cellctl.config.panel import ButtonsSpec, InterlockSpec, StackLightSpec
from cellctl.config.protocols import AnyDevice
from cellctl.config.reports_schema import ReportsSpec
from cellctl.config.robot_schema import RejectSpec, RobotLedSpec, RobotSpec, UopSpec
from cellctl.config.signals_schema import HeartbeatSpec, InputSpec, OutputSpec
from cellctl.config.sim_schema import SimSpec
from cellctl.config.spec import Spec, default
from cellctl.config.stations_schema import StationSpec
from cellctl.config.trial_schema import TrialSpec
from cellctl.config.values import (
    WHOLE,
    Duration,
    Reference,
    Text,
)
from cellctl.model.cellmap import CellMap


def _version(text: str) -> str:
    if text != "1":
        raise ValueError("this cellctl reads only version 1")
    return text


class MapSpec(Spec):
    """The wiring of one robot cell, and what each signal means."""

    noun: ClassVar[str] = "the map"

    version: Annotated[str, AfterValidator(_version), WithJsonSchema({"const": 1})]
    """The version of the map's format, which is 1."""
    cell: Text
    """The cell's name, as screens and the journal show it."""
    program: Reference | None = None
    """One cycle of the cell: file.py:function beside the map, or module:function."""
    scan_ms: Annotated[int, Field(ge=1, le=1000), WHOLE] = default(CellMap, "scan_ms")
    """How often each device is read."""
    ensure_ms: Duration = default(CellMap, "ensure_ms")
    """How long an ensure waits unless it says otherwise."""
    devices: dict[str, AnyDevice]
    """The PLCs, robots and remote I/O, by name."""
    inputs: dict[str, InputSpec] = Field(default_factory=dict)
    """What the cell reads, by name."""
    outputs: dict[str, OutputSpec] = Field(default_factory=dict)
    """What the cell writes, by name."""
    heartbeat: HeartbeatSpec | None = None
    """Outputs that keep changing while the engine runs. A robot needs one."""
    robot: RobotSpec | None = None
    """The robot, its handshake registers and its poses."""
    robot_led: RobotLedSpec | None = None
    """Instead of robot: one that runs its own sequence, and calls the kit's macros."""
    uop: UopSpec | None = None
    """The robot's UOP signals: remote start, hold, fault reset and its state."""
    grippers: dict[str, GripperSpec] = Field(default_factory=dict)
    """The robot's grippers, by name."""
    stations: dict[str, StationSpec] = Field(default_factory=dict)
    """Where parts lie, by name. Each is one nest, or has nests."""
    reject: RejectSpec | None = None
    """Where a doubtful part is taken and dropped."""
    stack_light: StackLightSpec | None = None
    """The outputs of the stack light and horn."""
    buttons: ButtonsSpec | None = None
    """The inputs of the acknowledge and resume buttons."""
    manual_interlocks: dict[str, InterlockSpec] = Field(default_factory=dict)
    """What must hold for an output to be set by hand, by output. A program is not bound by it."""
    reports: ReportsSpec | None = None
    """The plant's time zone and shifts, and the ideal cycle time."""
    trial: TrialSpec | None = None
    """For the acceptance record, and the misses that cellctl trial accepts."""
    sim: SimSpec | None = None
    """Read only by the simulator."""
