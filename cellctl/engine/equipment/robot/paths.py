"""The ways that a robot may take, and what must hold on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from cellctl.checks import Check, blaming, is_open
from cellctl.engine.equipment.robot.stance import Move, Stance
from cellctl.model.cellmap import CellMap
from cellctl.model.checks.verdicts import Cause
from cellctl.model.equipment import Gripper, Nest, Pose
from cellctl.model.errors import ProgramError


def nest_entered(
    cellmap: CellMap, at: Pose | None, tool: int | None, offset_mm: Sequence[float], move: Move
) -> Nest | None:
    """Refuse any way into or out of a nest but along its axis. Return the nest being entered."""
    left, bound_for = cellmap.nest_picked_at(at), cellmap.nest_picked_at(move.pose)
    if left and (move.pose not in left.poses or move.tool != tool):
        raise ProgramError(f"leave the {left.label} by {left.retreat.name}, with the same tool")
    if bound_for and (at not in bound_for.poses or move.tool != tool):
        raise ProgramError(f"move that tool to {bound_for.approach.name} before {move.pose.name}")
    if (tray := left or bound_for) and tray.pocket_at(offset_mm) != tray.pocket_at(move.offset_mm):
        raise ProgramError(f"go into and out of the {tray.label} with one pocket's offset_mm")
    if bound_for is None:
        return None
    turned = abs(move.angle_deg) > bound_for.window_deg + 0.005
    if turned or bound_for.off_centre_mm(move.offset_mm) > bound_for.window_mm + 0.05:  # rounded
        window = f"window_mm {bound_for.window_mm:g}, window_deg {bound_for.window_deg:g}"
        raise ProgramError(f"that offset is outside the window of the {bound_for.label} ({window})")
    return None if left else bound_for


def not_held_twice(stances: Iterable[Stance]) -> list[Check]:
    """Return the proofs that moving in a nest cannot pull at a clamped part."""
    return [
        blaming(is_open(nest.clamp) | is_open(stance.gripper), Cause.about("held_twice", nest))
        for stance in stances
        if (nest := stance.nest) and nest.clamp and stance.gripper
    ]


def way_out(stance: Stance) -> Pose:
    """Return where a robot that is not clear must go. On its way down, it goes back up."""
    pose = stance.bound_for
    if stance.nest and pose in (None, stance.nest.pick):
        pose = stance.came_from or stance.nest.retreat
        pose = stance.nest.retreat if pose == stance.nest.pick else pose
    if pose is None:
        raise ProgramError("the robot has been moved off its path")
    return pose


def way_to_reject(cellmap: CellMap, at: Pose | None) -> tuple[Pose, ...]:
    """Return the poses still to pass, from wherever on the reject route the robot stands."""
    way = _reject_route(cellmap, at)
    for machine in cellmap.machines.values():
        if at in machine.inside and machine.outside not in way:
            within = list(takewhile(machine.inside.__contains__, way))
            return (*within, machine.outside, *way[len(within) :])
    return way


def _reject_route(cellmap: CellMap, at: Pose | None) -> tuple[Pose, ...]:
    route, nests = cellmap.reject, cellmap.nests.values()
    assert route is not None  # or rejecting would have been refused
    if at == route.over:
        return (route.over,)
    for nest in nests:
        if nest.reject_via and at in nest.all_poses:
            return (*nest.reject_via, *route.path, route.over)
    for poses in (route.path, *(nest.reject_via + route.path for nest in nests)):
        if at in poses:
            return (*poses[poses.index(at) + 1 :], route.over)
    return (*route.path, route.over)


def require_a_way(cellmap: CellMap, stance: Stance, pose: Pose, gripper: Gripper | None) -> None:
    """In Manual mode, allow only the straight line into and out of a nest, and its `reject_via`."""
    if stance.at == pose and gripper == stance.gripper:
        raise ProgramError(f"The robot is at {pose.name} already")
    whose = f" with the {gripper.label}" if gripper and len(cellmap.tools) > 1 else ""
    if (left := stance.nest) and (pose not in left.poses or gripper != stance.gripper):
        raise ProgramError(f"The tool is in the {left.label}: move it to {left.retreat.name} first")
    entered = cellmap.nest_picked_at(pose)
    if entered and (stance.at not in entered.poses or gripper != stance.gripper):
        raise ProgramError(f"Move to {entered.approach.name}{whose} first")
    enclosed = _enclosed_poses(cellmap)
    for end, other in ((stance.at, pose), (pose, stance.at)):
        if end and end in enclosed and other not in enclosed[end]:
            ways = sorted(p.name for p in enclosed[end] - {end} if not cellmap.nest_picked_at(p))
            raise ProgramError(f"The way to and from {end.name} is by {' or '.join(ways)}")


def _enclosed_poses(cellmap: CellMap) -> dict[Pose, set[Pose]]:
    """Return the poses that lie behind a `reject_via`, as in a machine, with their neighbours."""
    neighbours: dict[Pose, set[Pose]] = defaultdict(set)
    enclosed: set[Pose] = set()
    for nest in cellmap.nests.values():
        legs = [nest.all_poses, *((via,) for via in nest.reject_via)]
        for inner, outer in pairwise(legs):
            enclosed.update(inner)
            for pose in (*inner, *outer):
                neighbours[pose].update(inner, outer)
    return {pose: neighbours[pose] for pose in enclosed}
