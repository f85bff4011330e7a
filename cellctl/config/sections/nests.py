"""Makes the stations and their nests from the keys in `stations.py`, and checks them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from cellctl.config.sections.jaws import build_clamp
from cellctl.config.sections.robot import Poses
from cellctl.config.sections.stacking import build_bulk
from cellctl.config.sections.stations import NestSpec, NestsSpec, PlaceSpec, RegripSpec
from cellctl.config.specs.names import Names, spoken
from cellctl.config.specs.spec import Site
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment import Gripper, Holds, Locator, Nest, Pose, Station
from cellctl.model.equipment.margin import Lift
from cellctl.model.parts.condition import Condition

_POSES = ("approach", "pick", "retreat")
_OF_ONE_PART = ("present", "seated", "doubled", "locate", "clamp", "watch_ms", "regrip", "joins")
# The keys that only some kinds of nest have.
_KEYS = {
    **dict.fromkeys(_OF_ONE_PART, (Holds.ONE,)),
    **dict.fromkeys(("grid", "swap", "empty_in_a_row"), (Holds.TRAY,)),
    "parts_arrive": (Holds.ONE, Holds.TRAY),
    "parts_leave": (Holds.ONE, Holds.TRAY, Holds.BELT, Holds.BIN),
    "full": (Holds.BELT, Holds.BIN),
}


def own_operations(specs: Mapping[str, NestSpec | NestsSpec]) -> Iterator[str]:
    """Name what the regrip stands and the joinings do to a part."""
    for name, station in specs.items():
        nests = (station.nests or {}).values() if isinstance(station, NestsSpec) else [station]
        for nest in nests:
            if nest.operation or station.operation or _has_an_operation(nest, station):
                yield nest.operation or station.operation or name


def _has_an_operation(spec: NestSpec, station: PlaceSpec) -> bool:
    is_unread = not (spec.site.sound("regrip", "joins") and station.site.sound("joins"))
    return bool(spec.regrip or spec.joins or station.joins or is_unread)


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
        self._sides: list[PlaceSpec | RegripSpec] = []  # each has a pick pose of its own
        self._joins: dict[str, tuple[Site, str, int | None]] = {}  # by nest, with its lane
        self._fed_by: list[tuple[Site, int, str]] = []

    def build(
        self, specs: Mapping[str, NestSpec | NestsSpec], *, on_tables: Collection[str], known: bool
    ) -> dict[str, Station]:
        """`on_tables` names the stations that may do without poses, and then without a prox."""
        self._sources = Names[object]("station", {}, specs if known else None)
        stations = {n: self._station(n, spec, n in on_tables) for n, spec in specs.items()}
        faulted = {name for name, spec in specs.items() if spec.site.has_problem}
        for site, index, source in self._fed_by:
            if source in stations and source not in faulted and not _is_a_source(stations[source]):
                message = f'is fed by "{source}", where no part comes into the cell'
                site.problem(f"{message}; name the feeder, tray, pile or stack", "fed_by", index)
        found = {name: list(station.nests.values()) for name, station in stations.items()}
        found |= {nest.name: [nest] for nests in found.values() for nest in nests}
        sound = {n: nests for n, nests in found.items() if n.partition(".")[0] not in faulted}
        targets = Names("station or nest", sound, found if known else None)
        return {
            name: replace(s, nests={k: self._joined(n, s, targets) for k, n in s.nests.items()})
            for name, s in stations.items()
        }

    def _station(self, name: str, spec: NestSpec | NestsSpec, is_on_a_table: bool) -> Station:
        label = spec.label or spoken(name)
        if self._has_robot and not self._roles.is_led and not is_on_a_table and _is_untaught(spec):
            wanted = '"approach" and "pick", for itself or for each of its nests'
            spec.site.problem(f"needs {wanted}, unless it is among an indexer's positions")
            is_on_a_table = True  # so that no nest asks again
        if isinstance(spec, NestSpec):
            nest = self._nest(name, label, spec, spec, is_on_a_table)
            return Station(name=name, label=label, nests={name: nest})
        if not spec.nests and spec.site.sound("nests"):
            spec.site.problem("needs at least one nest", "nests")
        nests = {
            key: self._nest(
                f"{name}.{key}", nest.label or f"{label} {spoken(key)}", nest, spec, is_on_a_table
            )
            for key, nest in (spec.nests or {}).items()
        }
        if any(getattr(spec, key) for key in _POSES):
            poses, gang = self._poses_of(spec), tuple(nest.name for nest in nests.values())
            gang = gang if len(gang) > 1 else ()
            nests = {key: replace(nest, poses=poses, gang=gang) for key, nest in nests.items()}
        for lane, nest in enumerate(nests.values() if spec.joins else ()):
            self._joins[nest.name] = spec.site, str(spec.joins), lane
        return Station(name=name, label=label, nests=nests)

    def _nest(
        self, name: str, label: str, spec: NestSpec, station: PlaceSpec, is_on_a_table: bool
    ) -> Nest:
        self._nest_specs.append(spec)
        is_ganged = station is not spec and any(getattr(station, key) for key in _POSES)
        is_visited = is_ganged or not is_on_a_table or any(getattr(spec, key) for key in _POSES)
        _check_holding(spec, station, needs_a_prox=is_visited, is_ganged=is_ganged)
        for key in ("present", "seated", "doubled", "full"):
            self._roles.sensor(getattr(spec, key), spec.site, key)
        for name_of_input in spec.access:
            self._roles.permission(name_of_input, spec.site, "access")
        clamp = None
        if spec.clamp:
            clamp_label = spec.clamp.label or f"{label} clamp"
            clamp = build_clamp(f"{name}.clamp", clamp_label, spec.clamp, spec.present, self._roles)
        if spec.camera:
            self._poses.clear += [(spec.camera.site, "look", spec.camera.look)]
            self._poses.find(spec.camera.look, spec.camera.site, "look")
        if spec.joins:
            self._joins[name] = spec.site, spec.joins, None
        return spec.as_model(
            Nest,
            without=_POSES,
            name=name,
            label=label,
            present=spec.present or None,
            access=tuple(spec.access.items()),
            locate=self._locator(spec),
            lift=spec.lift.as_model(Lift) if spec.lift else None,
            reject_via=self._poses.path(spec.reject_via, spec.site, "reject_via"),
            poses=self._poses_of(spec) if is_visited and not is_ganged else (),
            regrip=self._poses_of(spec.regrip) if spec.regrip else (),
            clamp=clamp,
            grid=spec.grid.build(spec.window_mm) if spec.grid else None,
            swap=spec.swap.build(self._roles) if spec.swap else None,
            **self._flow(name, spec, station),
            **build_bulk(spec, self._roles, self.grippers.values()),
        )

    def _flow(self, name: str, spec: NestSpec, station: PlaceSpec) -> dict[str, Any]:
        """Return the fields that say which parts come and go here."""

        def giver(key: str) -> PlaceSpec:
            return spec if key in spec.model_fields_set else station

        for key in ("parts_arrive", "parts_leave"):
            if getattr(station, key) and not getattr(giver(key), key):
                spec.site.problem(f"turns {key} off, but its station has it for all nests", key)
        for key, names in (("requires", self._operations), ("fed_by", self._sources)):
            for index, each in enumerate(getattr(giver(key), key)):
                names.find(each, giver(key).site, key, index)
        self._fed_by += [(giver("fed_by").site, *at) for at in enumerate(giver("fed_by").fed_by)]
        parts_arrive = spec.parts_arrive or station.parts_arrive
        parts_leave = spec.parts_leave or station.parts_leave or spec.holds.swallows
        accepts = giver("accepts").accepts
        if (
            self._has_machines
            and parts_leave
            and "accepts" not in giver("accepts").model_fields_set
        ):
            accepts = [Condition.FINISHED]
        operation = giver("operation").operation
        if _has_an_operation(spec, station):
            operation = operation or name.partition(".")[0]
            if operation in giver("requires").requires:
                message = f'requires "{operation}", which is what it does itself'
                giver("requires").site.problem(message, "requires")
        elif operation:
            message = 'has "operation", which is for a nest with "regrip" or "joins"'
            giver("operation").site.problem(message, "operation")
        return {
            "parts_arrive": parts_arrive,
            "parts_leave": parts_leave,
            "accepts": tuple(accepts if parts_leave or spec.holds is not Holds.TRAY else ()),
            "requires": tuple(giver("requires").requires),
            "fed_by": tuple(giver("fed_by").fed_by),
            "operation": operation,
            "watch_ms": giver("watch_ms").watch_ms,
        }

    def _joined(self, nest: Nest, station: Station, targets: Names[list[Nest]]) -> Nest:
        """A station joins its nests to those of another, one for one."""
        if nest.name not in self._joins:
            return nest
        site, name, lane = self._joins[nest.name]
        if (bases := targets.find(name, site, "joins")) is None:
            return nest
        if len(bases) != (1 if lane is None else len(station.nests)):
            site.problem(f'joins "{name}", which has another number of nests', "joins")
            return nest
        base = bases[lane or 0]
        if base.present is None or base.name in self._joins or base.parts_arrive or base.is_exit:
            wanted = "a nest with a prox, where parts neither arrive, leave nor are joined"
            site.problem(f'joins "{name}", but needs {wanted}', "joins")
        return replace(nest, joins=base.name)

    def _poses_of(self, spec: PlaceSpec | RegripSpec) -> tuple[Pose, ...]:
        if self._roles.is_led:
            for key in filter(lambda key: getattr(spec, key), _POSES):
                spec.site.problem(
                    f'has "{key}", but a leading robot keeps its poses to itself', key
                )
            return ()
        self._sides.append(spec)
        approach, pick = self._pose(spec, "approach"), self._pose(spec, "pick")
        return approach, pick, self._pose(spec, "retreat") if spec.retreat else approach

    def _pose(self, spec: PlaceSpec | RegripSpec, key: str) -> Pose:
        name = getattr(spec, key)
        if not name and self._has_robot and spec.site.sound(key):
            _require(spec.site, key)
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
        picks: dict[str, PlaceSpec | RegripSpec] = {}
        for spec in self._sides:
            if spec.pick in self._poses.found:
                other = picks.setdefault(spec.pick, spec)
                if other is not spec:
                    message = f'picks at "{spec.pick}", as {other.site.subject} does'
                    spec.site.problem(f"{message}; teach each nest its own pose", "pick")
        for spec in self._sides:
            self._poses.clear += [(spec.site, "approach", spec.approach)]
            self._poses.clear += [(spec.site, "retreat", spec.retreat or "")]
        for site, key, pose in self._poses.clear:
            if pose in picks:
                message = f'has "{pose}" for {key}, but {picks[pose].site.subject} picks there'
                site.problem(f"{message}; use a pose clear of every nest", key)

    def check_who_leads(self) -> None:
        """These are told apart by the robot's pose or offset, which a leading robot keeps."""
        for spec in self._nest_specs if self._roles.is_led else ():
            if spec.holds in (Holds.TRAY, Holds.BELT, Holds.BIN):
                spec.site.problem(f'holds a {spec.holds}, which needs a "robot" section', "holds")
        for site, _, _ in self._joins.values() if self._roles.is_led else ():
            site.problem('has "joins", which needs a "robot" section', "joins")


def check_gangs(
    specs: Mapping[str, NestSpec | NestsSpec],
    stations: Mapping[str, Station],
    tools: Collection[Gripper],
) -> None:
    """Nests that share their poses are of use only to a tool with as many cups."""
    sizes = {len(tool.cups) for tool in tools}
    for name, station in stations.items():
        size = max((len(nest.gang) for nest in station.nests.values()), default=0)
        if size and size not in sizes and not specs[name].site.has_problem:
            sizes.add(size)  # one cup too few is one mistake
            message = f"has poses for {size} nests at once, but no gripper has {size} cups"
            specs[name].site.problem(f"{message}; or give each nest its own poses", "nests")


def _is_untaught(spec: NestSpec | NestsSpec) -> bool:
    """Tell whether a station has nests, and there is no sign of a pose in it."""
    nests = [*(spec.nests or {}).values()] if isinstance(spec, NestsSpec) else []
    places: list[PlaceSpec] = [spec, *nests]
    return bool(nests) and all(
        each.site.sound(key) and not getattr(each, key) for each in places for key in _POSES
    )


def _is_a_source(station: Station) -> bool:
    bulk = (Holds.PILE, Holds.STACK)
    return any(nest.parts_arrive or nest.holds in bulk for nest in station.nests.values())


def _require(site: Site, key: str) -> None:
    purpose = str(NestSpec.model_fields[key].description).partition(". ")[0]
    site.problem(f'needs "{key}": {purpose[0].lower()}{purpose[1:]}')


def _check_holding(
    spec: NestSpec, station: PlaceSpec, *, needs_a_prox: bool, is_ganged: bool
) -> None:
    site, holds = spec.site, spec.holds
    if not site.sound("holds"):
        return
    if "holds" not in spec.model_fields_set and spec.grid and not spec.present:
        site.problem('has "grid", so it needs holds: tray', "grid")
        return
    for key, kinds in _KEYS.items():
        if holds not in kinds and key in spec.model_fields_set and getattr(spec, key):
            advice = '; "full" says that it has no room' * (holds.swallows and key == "present")
            what = "one part" if holds is Holds.ONE else f"a {holds}"
            site.problem(f'holds {what}, so it takes no "{key}"{advice}', key)
    joins, flows = spec.joins or station.joins, _flows(spec) or _flows(station)
    has_other_sensors = spec.seated or spec.doubled or spec.clamp
    lacks_a_prox = holds is Holds.ONE and not spec.present and site.sound("present", "joins")
    if lacks_a_prox and ((needs_a_prox and not joins) or has_other_sensors):
        _require(site, "present")
    if holds is Holds.TRAY and not spec.grid and site.sound("grid"):
        _require(site, "grid")
    if holds is Holds.TRAY and not flows:
        site.problem('holds a tray, so it needs "parts_arrive", "parts_leave" or both')
    does_more = flows or (joins and (spec.regrip or spec.clamp))
    if (joins or spec.regrip) and does_more and (holds is Holds.ONE or station is not spec):
        key = "joins" if joins else "regrip"
        message = f'has "{key}", so parts neither arrive nor leave, and it does nothing else'
        (station.site if station.joins else site).problem(message, key)
    for key in (*_POSES, "regrip", "locate", "holds") if is_ganged else ():
        if key in spec.model_fields_set and getattr(spec, key) not in (None, Holds.ONE):
            site.problem(f'cannot have "{key}", since its station has poses for all nests', key)


def _flows(spec: PlaceSpec) -> bool:
    return spec.parts_arrive or spec.parts_leave
