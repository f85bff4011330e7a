"""The keys of `interlocks:` and `manual_interlocks:`, and what they become."""

from collections.abc import Mapping

from pydantic import Field

from cellctl.config.specs.names import Names
from cellctl.config.specs.spec import Spec
from cellctl.config.specs.values import Flag, Text
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment import Machine, Station
from cellctl.model.equipment.interlocks import Interlock, Zone


class InterlockSpec(Spec):
    """What must hold for an output to be switched."""

    on_if: dict[str, Flag] = Field(default_factory=dict)
    """What bits must show to turn it on, or to set it to any number but 0."""
    off_if: dict[str, Flag] = Field(default_factory=dict)
    """What bits must show to turn it off, or to set it to 0."""
    robot_clear_of: list[Text] = Field(default_factory=list)
    """The machines, stations or nests that the robot must be away from while it is on."""

    def build(self, output: str, roles: Roles, zones: Names[Zone]) -> Interlock:
        """Call this last, when every output that the engine drives has its role."""
        site = self.site
        roles.interlocked(output, site, must_read_back=bool(self.robot_clear_of))
        for key in ("on_if", "off_if"):
            for name in getattr(self, key):
                roles.condition(name, site, key)
        if self.robot_clear_of and roles.is_led:
            site.problem("cannot tell where a leading robot is", "robot_clear_of")
        names = enumerate(self.robot_clear_of)
        found = (zones.find(name, site, "robot_clear_of", index) for index, name in names)
        return Interlock(
            on_if=tuple(self.on_if.items()),
            off_if=tuple(self.off_if.items()),
            robot_clear_of=tuple(filter(None, found)),
        )

    def require_a_condition(self) -> None:
        """A trial takes an interlocked output for judged, so an empty one would deceive it."""
        if not any(value for _, value in self) and self.site.sound(*type(self).model_fields):
            self.site.problem('needs "on_if", "off_if" or "robot_clear_of"')


def zones_by_name(
    stations: Mapping[str, Station], machines: Mapping[str, Machine], *, are_known: bool
) -> Names[Zone]:
    found: dict[str, Zone] = {}
    for name, station in stations.items():
        nests = station.nests.values()
        found |= {nest.name: Zone(nest.label, frozenset(nest.all_poses)) for nest in nests}
        found[name] = Zone(station.label, frozenset(pose for n in nests for pose in n.all_poses))
    found |= {name: Zone(machine.label, machine.inside) for name, machine in machines.items()}
    return Names("machine, station or nest", found, found if are_known else None)
