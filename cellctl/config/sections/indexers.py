"""The keys of `indexers:`, and what they become."""

from collections.abc import Collection, Container, Mapping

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


def stations_on_tables(specs: Mapping[str, IndexerSpec], stations: Collection[str]) -> set[str]:
    """Return those that a table lists. If a list has a mistake, any station may have been meant."""
    listed = {name for spec in specs.values() for name in spec.positions}
    is_sure = listed <= set(stations) and all(len(spec.positions) > 1 for spec in specs.values())
    return listed if is_sure else set(stations)


def build_indexers(
    specs: Mapping[str, IndexerSpec],
    roles: Roles,
    poses: Poses,
    stations: Names[Station],
    faulted: Container[str],
) -> dict[str, Indexer]:
    """`faulted` names the stations that have been complained about already."""
    indexers, taken = {}, set[str]()
    everything = [nest for each in stations.found.values() for nest in each.nests.values()]
    for name, spec in specs.items():
        site = spec.site
        roles.machine_start(spec.index, site, "index")
        roles.sensor(spec.in_position, site, "in_position")
        positions = _positions(spec, stations, taken, faulted)
        own = {nest.name for position in positions for nest in position}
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
        else:
            poses.clear.append((site, "outside", spec.outside))
    return indexers


def _positions(
    spec: IndexerSpec, stations: Names[Station], taken: set[str], faulted: Container[str]
) -> tuple[tuple[Nest, ...], ...]:
    site, positions, sizes = spec.site, [], dict[int, str]()
    if len(spec.positions) < 2 and site.sound("positions"):
        site.problem("needs at least two positions", "positions")
    for index, name in enumerate(spec.positions):
        if (station := stations.find(name, site, "positions", index)) is None:
            continue
        nests = tuple(station.nests.values())
        if reasons := [reason for nest in nests for reason in _unfit(nest, taken)]:
            site.problem(f'has station "{name}", {reasons[0]}', "positions", index)
        elif name not in faulted:
            sizes.setdefault(len(nests), name)
        taken.update(nest.name for nest in nests)
        positions.append(nests)
    if len(sizes) > 1:
        found = " and ".join(f'"{name}" has {size}' for size, name in sizes.items())
        site.problem(f"needs the same number of nests at every position, but {found}", "positions")
    return tuple(positions)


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
