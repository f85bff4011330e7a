"""The keys of `indexers:`, and what they become."""

from collections.abc import Mapping

from cellctl.config.sections.machines import shortest
from cellctl.config.sections.robot import Poses
from cellctl.config.specs.names import Names, spoken
from cellctl.config.specs.spec import Spec, default
from cellctl.config.specs.values import Delay, Duration, Text
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment import Holds, Indexer, Nest, Pose, Station


class IndexerSpec(Spec):
    """An index table, which carries each part on to its next position."""

    label: Text = ""
    """What an operator calls it, as in "The ... is not in position"."""
    positions: list[Text]
    """Its stations, in the order in which a part comes to them. The last leads to the first."""
    outside: Text
    """The pose at which the robot waits while it turns."""
    index: Text
    """The output that is pulsed to turn it by one position. It has on_stop: off."""
    pulse_ms: Duration = default(Indexer, "pulse_ms")
    """How long that pulse lasts."""
    in_position: Text
    """The input that is on while it stands locked at a position, and off while it turns."""
    travel_ms: Duration = default(Indexer, "travel_ms")
    """The longest that a turn takes."""
    shortest_ms: Delay | None = None
    """A turn that ends sooner is not believed. By default, travel_ms / 10."""


def build_indexers(
    specs: Mapping[str, IndexerSpec], roles: Roles, poses: Poses, stations: Names[Station]
) -> dict[str, Indexer]:
    indexers, taken = {}, set[str]()
    everything = [nest for each in stations.found.values() for nest in each.nests.values()]
    for name, spec in specs.items():
        site = spec.site
        roles.machine_start(spec.index, site, "index")
        roles.sensor(spec.in_position, site, "in_position")
        found = (stations.find(n, site, "positions", i) for i, n in enumerate(spec.positions))
        positions = tuple(tuple(station.nests.values()) for station in found if station)
        if len(spec.positions) < 2 and site.sound("positions"):
            site.problem("needs at least two positions", "positions")
        if len(set(map(len, positions))) > 1:
            site.problem("needs the same number of nests at every position", "positions")
        own = {nest.name for position in positions for nest in position}
        for nest in (nest for position in positions for nest in position):
            for reason in _unfit(nest, taken):
                site.problem(f'has nest "{nest.name}", {reason}', "positions")
            taken.add(nest.name)
        poses.clear.append((site, "outside", spec.outside))
        indexers[name] = indexer = spec.as_model(
            Indexer,
            name=name,
            label=spec.label or spoken(name),
            positions=positions,
            riders=tuple(nest for nest in everything if nest.joins in own),
            # The stand-in never leaves the loader: a map with a problem is refused.
            outside=poses.find(spec.outside, site, "outside") or Pose(spec.outside, 0),
            shortest_ms=shortest(spec, spec.shortest_ms, "travel_ms", spec.travel_ms // 10),
        )
        if indexer.outside in indexer.inside:
            site.problem(f'has "{spec.outside}" for outside, but that is a pose on it', "outside")
    return indexers


def _unfit(nest: Nest, taken: set[str]) -> list[str]:
    reasons = {
        "which is on a table already": nest.name in taken,
        f"which holds a {nest.holds} and not one part": nest.holds is not Holds.ONE,
        "where parts arrive or leave by themselves": nest.parts_arrive or nest.parts_leave,
        "whose clamp would turn with the table": nest.clamp is not None,
        "which joins parts; list the nest that it joins them to": nest.joins is not None,
        "which is a regrip stand": bool(nest.regrip),
    }
    return [reason for reason, applies in reasons.items() if applies]
