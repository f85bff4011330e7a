"""The keys of `stations:` and their nests, and what they become."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, ClassVar, TypeAlias

from pydantic import Field

from cellctl.config.sections.camera import CameraSpec
from cellctl.config.sections.jaws import ClampSpec, build_clamp
from cellctl.config.sections.robot import Poses
from cellctl.config.sections.stacking import PartSpec, PatternSpec, ReachSpec, build_bulk
from cellctl.config.specs.names import Names, spoken
from cellctl.config.specs.spec import Choice, Site, Spec, default
from cellctl.config.specs.values import NUMBER, Delay, Duration, Flag, Size, Text
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment import Gripper, Holds, Locator, Nest, Pose, Station
from cellctl.model.equipment.margin import Lift
from cellctl.model.parts.condition import Condition

_OF_ONE_PART = (
    "present",
    "seated",
    "doubled",
    "locate",
    "clamp",
    "watch_ms",
    "parts_arrive",
    "parts_leave",
)


class LocatorSpec(Spec):
    """Inputs that say how far the part lies from the taught pick pose."""

    noun: ClassVar[str] = "the locator"

    x: Text | None = None
    """The input with its offset along x, in mm."""
    y: Text | None = None
    """The input with its offset along y, in mm."""
    angle: Text | None = None
    """The input with its turn about the insertion axis, in degrees."""


class LiftSpec(Spec):
    """The straight move between the pick and retreat poses, at full speed."""

    height_mm: Size
    """How far it rises."""
    ms: Duration
    """How long it takes."""


class PlaceSpec(Spec):
    label: Text = ""
    """What an operator calls it, as in "Seat a part in the ..."."""
    parts_arrive: Flag = False
    """A feeder or a person puts parts here."""
    parts_leave: Flag = False
    """A conveyor or a person takes parts away from here."""


class NestSpec(PlaceSpec):
    """The place of one part."""

    holds: Holds = Holds.ONE
    """one part; or a pile or a stack of them, which has no sensors of a single part."""
    present: Text = ""
    """The input that is on while a part is here. Required where it holds one."""
    seated: Text | None = None
    """The input that is on only while the part lies correctly."""
    approach: Text = ""
    """The pose from which the robot moves straight in. Required unless the robot leads."""
    pick: Text = ""
    """The pose at which the jaws are around the part. Required unless the robot leads."""
    retreat: Text | None = None
    """The pose to which the robot moves straight out. Without it, the approach."""
    doubled: Text | None = None
    """The input that is on while there is more than one part."""
    access: dict[str, Flag] = Field(default_factory=dict)
    """What inputs must show for the robot to be at these poses, such as door_open: on."""
    accepts: list[Condition] = Field(default_factory=lambda: list(Condition))
    """The conditions of part that may be put here. With machines, only finished ones leave."""
    requires: list[Text] = Field(default_factory=list)
    """The machines' operations that a part must have had before it is put here."""
    locate: LocatorSpec | None = None
    """Inputs that say how far the part lies from the taught pick pose."""
    window_mm: Annotated[float, Field(ge=0, le=3276.7), NUMBER] = default(Nest, "window_mm")
    """How far from the pick pose, on each axis, the tool may go in."""
    window_deg: Annotated[float, Field(ge=0, le=180), NUMBER] = default(Nest, "window_deg")
    """How far the tool may be turned when it goes in."""
    lift: LiftSpec | None = None
    """The height and time of the move out of the nest, which a gripper's margin needs."""
    watch_ms: Delay = default(Nest, "watch_ms")
    """How long into a load's descent the nest is watched empty: until it could see that part."""
    reject_via: list[Text] = Field(default_factory=list)
    """The poses that lead from here to the start of the reject path."""
    clamp: ClampSpec | None = None
    """The clamp or chuck that holds the part here."""
    part: PartSpec | None = None
    """The size of the parts of a pile or stack."""
    camera: CameraSpec | None = None
    """The camera that finds the parts of a pile, or checks the top of a stack."""
    reach: ReachSpec | None = None
    """Where in a pile the robot can pick. Without it, anywhere in the window."""
    pattern: PatternSpec | None = None
    """How a stack is built."""


class NestsSpec(PlaceSpec):
    """A station with several nests."""

    misplaced: ClassVar[Mapping[str, str]] = dict.fromkeys(
        NestSpec.model_fields, "a station with nests has that in each nest"
    )

    nests: dict[str, NestSpec]
    """The station's nests, by name or number."""


def _station_form(site: Site) -> type[Spec]:
    return NestsSpec if get_close_matches("nests", site.keys, cutoff=0.75) else NestSpec


StationSpec: TypeAlias = Annotated[NestSpec | NestsSpec, Choice(_station_form)]


class StationBuilder:
    def __init__(
        self,
        roles: Roles,
        poses: Poses,
        grippers: Mapping[str, Gripper],
        operations: Names[object],
        *,
        has_robot: bool,
        has_machines: bool,
    ) -> None:
        self._operations = operations
        self._has_machines = has_machines
        self.grippers = grippers
        self._roles = roles
        self._poses = poses
        self._has_robot = has_robot
        self._nest_specs: list[NestSpec] = []

    def build(self, name: str, spec: NestSpec | NestsSpec) -> Station:
        label = spec.label or spoken(name)
        if isinstance(spec, NestSpec):
            return Station(
                name=name, label=label, nests={name: self._nest(name, label, spec, spec)}
            )
        if not spec.nests and spec.site.sound("nests"):
            spec.site.problem("needs at least one nest", "nests")
        nests = {
            key: self._nest(f"{name}.{key}", nest.label or f"{label} {spoken(key)}", nest, spec)
            for key, nest in (spec.nests or {}).items()
        }
        return Station(name=name, label=label, nests=nests)

    def _nest(self, name: str, label: str, spec: NestSpec, station: NestSpec | NestsSpec) -> Nest:
        self._nest_specs.append(spec)
        _check_holding(spec)
        self._roles.sensor(spec.present, spec.site, "present")
        self._roles.sensor(spec.seated, spec.site, "seated")
        self._roles.sensor(spec.doubled, spec.site, "doubled")
        for name_of_input in spec.access:
            self._roles.permission(name_of_input, spec.site, "access")
        for key in ("parts_arrive", "parts_leave"):
            if getattr(station, key) and key in spec.model_fields_set and not getattr(spec, key):
                spec.site.problem(f"turns {key} off, but its station has it for all nests", key)
        for index, operation in enumerate(spec.requires):
            self._operations.find(operation, spec.site, "requires", index)
        parts_leave, accepts = spec.parts_leave or station.parts_leave, spec.accepts
        if self._has_machines and parts_leave and "accepts" not in spec.model_fields_set:
            accepts = [Condition.FINISHED]
        clamp = None
        if spec.clamp:
            clamp_label = spec.clamp.label or f"{label} clamp"
            clamp = build_clamp(f"{name}.clamp", clamp_label, spec.clamp, spec.present, self._roles)
        if spec.camera:
            self._poses.clear += [(spec.camera.site, "look", spec.camera.look)]
            self._poses.find(spec.camera.look, spec.camera.site, "look")
        return spec.as_model(
            Nest,
            without=["approach", "pick", "retreat"],
            name=name,
            label=label,
            present=spec.present or None,
            access=tuple(spec.access.items()),
            locate=self._locator(spec),
            lift=spec.lift.as_model(Lift) if spec.lift else None,
            reject_via=self._poses.path(spec.reject_via, spec.site, "reject_via"),
            poses=self._nest_poses(spec),
            clamp=clamp,
            parts_arrive=spec.parts_arrive or station.parts_arrive,
            parts_leave=parts_leave,
            accepts=tuple(accepts),
            **build_bulk(spec, self._roles, self.grippers.values()),
        )

    def _nest_poses(self, spec: NestSpec) -> tuple[Pose, ...]:
        if self._roles.is_led:
            for key in filter(lambda key: getattr(spec, key), ("approach", "pick", "retreat")):
                spec.site.problem(
                    f'has "{key}", but a leading robot keeps its poses to itself', key
                )
            return ()
        approach, pick = self._pose(spec, "approach"), self._pose(spec, "pick")
        return approach, pick, self._pose(spec, "retreat") if spec.retreat else approach

    def _pose(self, spec: NestSpec, key: str) -> Pose:
        name = getattr(spec, key)
        if not name and self._has_robot and spec.site.sound(key):
            _require(spec, key)
        # The stand-in never leaves the loader: a map with a problem is refused.
        return self._poses.find(name, spec.site, key) or Pose(name, 0)

    def _locator(self, spec: NestSpec) -> Locator | None:
        if spec.locate is None:
            return None
        inputs = dict(spec.locate)
        for key, name in inputs.items():
            self._roles.sensor(name, spec.locate.site, key, number=True)
            window = "window_deg" if key == "angle" else "window_mm"
            if name and not getattr(spec, window) and spec.site.sound(window):
                spec.site.problem(f'is located, so it needs "{window}" to bound the pick', "locate")
        if not any(inputs.values()) and spec.locate.site.sound(*inputs):
            spec.locate.site.problem('needs "x", "y" or "angle"')
        return Locator(**inputs)

    def check_lifts(self) -> None:
        """A margin with no lift to check it against would look like protection, and give none."""
        if name := next((g.name for g in self.grippers.values() if g.margin), None):
            for spec in self._nest_specs:
                if spec.lift is None and spec.site.sound("lift"):
                    spec.site.problem(f'needs "lift", since gripper "{name}" has a margin')

    def check_picks(self) -> None:
        """The pose that the robot stands at must tell which nest its jaws are in, if any."""
        picks: dict[str, NestSpec] = {}
        for spec in self._nest_specs:
            if spec.pick in self._poses.found:
                other = picks.setdefault(spec.pick, spec)
                if other is not spec:
                    message = f'picks at "{spec.pick}", as {other.site.subject} does'
                    spec.site.problem(f"{message}; teach each nest its own pose", "pick")
        for spec in self._nest_specs:
            self._poses.clear += [(spec.site, "approach", spec.approach)]
            self._poses.clear += [(spec.site, "retreat", spec.retreat or "")]
        for site, key, pose in self._poses.clear:
            if pose in picks:
                message = f'has "{pose}" for {key}, but {picks[pose].site.subject} picks there'
                site.problem(f"{message}; use a pose clear of every nest", key)


def _require(spec: NestSpec, key: str) -> None:
    purpose = str(NestSpec.model_fields[key].description).partition(". ")[0]
    spec.site.problem(f'needs "{key}": {purpose[0].lower()}{purpose[1:]}')


def _check_holding(spec: NestSpec) -> None:
    if spec.holds is Holds.ONE:
        if not spec.present and spec.site.sound("present", "holds"):
            _require(spec, "present")
        return
    for key in _OF_ONE_PART:
        if getattr(spec, key):
            spec.site.problem(f'holds a {spec.holds}, so it takes no "{key}"', key)
