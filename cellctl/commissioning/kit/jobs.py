"""The job dispatcher, and a motion program for each pose."""

from cellctl.commissioning.kit.layout import Layout
from cellctl.commissioning.kit.listing import Program, remark
from cellctl.model.equipment import Pose
from cellctl.model.robot.handshake import Job, Result

_STRAIGHT_MM_S = 500
_TOOL_FRAMES = 10  # as a controller is delivered
_HOMING_PCT = 10


def programs(kit: Layout) -> list[Program]:
    poses = sorted(kit.map.poses_by_number.values(), key=lambda pose: pose.number)
    homing = [_homing(kit, kit.home)] if kit.home else []
    taught = [_pose(kit, pose) for pose in poses]
    return [_dispatcher(kit, poses), _leave(kit), _arrive(kit), *homing, *taught]


def pose_program(kit: Layout, pose: Pose) -> str:
    """It is named by number, so that renaming a pose in the map orphans no teaching."""
    return kit.name(f"POSE_{pose.number}")


def straight_mm_s(kit: Layout) -> int:
    """Return 100% of a straight move. The grip's margin relies on no lift being quicker."""
    lifts = [nest.lift for nest in kit.map.nests.values() if nest.lift]
    speeds = [int(1000 * lift.height_mm / lift.ms) for lift in lifts]
    return max(1, min([_STRAIGHT_MM_S, *speeds]))


def last_tool(kit: Layout) -> int:
    return max([_TOOL_FRAMES, *(gripper.tool for gripper in kit.map.grippers.values())])


def _dispatcher(kit: Layout, poses: list[Pose]) -> Program:
    """A job with no result is taken again, so one that an abort cut short can be resumed."""
    r, f, reg = kit.r, kit.f, kit.reg
    calls = "\n".join(f"IF ({r.goal}={p.number}),CALL {pose_program(kit, p)}" for p in poses)
    is_open = f"{reg.number}<>{reg.echo} OR {reg.number}<>{reg.result} DIV 10"
    shift = [f"{axis}*.1" for axis in (reg.x, reg.y, reg.z)]
    source = f"""
        !Does the jobs that cellctl sends
        LBL[1:Next job]
        WAIT ({reg.number}<>0 AND ({is_open}))
        !Only a live watchdog clears this
        {f.ping}=(ON)
        WAIT (!{f.ping})
        {r.job_number}=({reg.number})
        {r.job_kind}=({reg.job})
        {r.goal}=({reg.pose})
        {r.job_tool}=({reg.tool})
        {r.job_percent}=({reg.speed})
        {_offsets(kit, shift, f"{reg.angle}*.01")}
        {reg.echo}=({r.job_number})
        IF ({r.job_kind}<>{Job.MOVE:d} AND {r.job_kind}<>{Job.MOVE_STRAIGHT:d}),JMP LBL[2]
        IF ({r.job_tool}<1 OR {r.job_tool}>{last_tool(kit)}),JMP LBL[2]
        IF ({r.job_percent}<1 OR {r.job_percent}>100),JMP LBL[2]
        {f.arrived}=(OFF)
        {calls}
        IF (!{f.arrived}),JMP LBL[2]
        {reg.at}=({r.goal})
        {reg.result}=({r.job_number}*10+{Result.DONE:d})
        JMP LBL[1]
        LBL[2:Refuse]
        {reg.result}=({r.job_number}*10+{Result.REFUSED:d})
        JMP LBL[1]
    """
    return Program(kit.name("CELL_JOBS"), "Job dispatcher", source, moves=True)


def _offsets(kit: Layout, shift: list[str], turn: str) -> str:
    lines = []
    for register, values in ((kit.pr.shift, [*shift, 0, 0, 0]), (kit.pr.turn, [*[0] * 5, turn])):
        lines.append(f"{register}=LPOS")  # makes it Cartesian, whatever it held
        lines += [f"{register.replace(':', f',{n}:')}=({v})" for n, v in enumerate(values, 1)]
    return "\n".join(lines)


def _leave(kit: Layout) -> Program:
    r, at = kit.r, kit.reg.at
    source = f"""
        !A pose calls this before moving
        {r.came_from}=({at})
        IF ({at}>0),{at}=(0-{at})
        UTOOL_NUM={r.job_tool}
    """
    return Program(kit.name("CELL_LEAVE"), "Leaves a pose", source, moves=True)


def _arrive(kit: Layout) -> Program:
    """The goal is a position register because, unlike a P[], it serves every tool frame."""
    r, pr = kit.r, kit.pr
    ending = f"FINE Offset,{pr.shift} Tool_Offset,{pr.turn}"
    source = f"""
        !The last move of every job
        UTOOL_NUM={r.job_tool}
        IF ({r.job_kind}={Job.MOVE_STRAIGHT:d}),JMP LBL[1]
        J {pr.target} {r.job_percent}% {ending}
        JMP LBL[2]
        LBL[1:Straight]
        {r.job_mm_sec}=(({r.job_percent}*{straight_mm_s(kit)}) DIV 100)
        IF ({r.job_mm_sec}<1),{r.job_mm_sec}=(1)
        L {pr.target} {r.job_mm_sec}mm/sec {ending}
        LBL[2:There]
        {kit.f.arrived}=(ON)
    """
    return Program(kit.name("CELL_ARRIVE"), "Ends a move", source, moves=True)


def _pose(kit: Layout, pose: Pose) -> Program:
    """It holds nothing of the map but its own name, so no edit of the map outdates it."""
    source = f"""
        {remark(f"Pose {pose.number} ", pose.name)}
        !Refused until you touch up P[1]
        !and delete the next line
        END
        !The frame that P[1] is taught in
        UFRAME_NUM=0
        {kit.pr.target}=P[1]
        CALL {kit.name("CELL_LEAVE")}
        IF ({kit.r.job_kind}={Job.MOVE_STRAIGHT:d}),JMP LBL[1]
        !Teach any via points here
        LBL[1:Last move]
        CALL {kit.name("CELL_ARRIVE")}
        END
        !Only for touching up
        J P[1] {_HOMING_PCT}% FINE
    """
    return Program(pose_program(kit, pose), pose.name, source, moves=True, points=1)


def _homing(kit: Layout, home: Pose) -> Program:
    r = kit.r
    source = f"""
        !Jog clear, then run this from
        !the pendant to go home
        IF (!UO[8]),JMP LBL[1]
        {r.job_kind}=({Job.MOVE:d})
        {r.job_tool}=({next((gripper.tool for gripper in kit.map.grippers.values()), 1)})
        {r.job_percent}=({_HOMING_PCT})
        {_offsets(kit, ["0"] * 3, "0")}
        CALL {pose_program(kit, home)}
        LBL[1:Done]
    """
    return Program(kit.name("CELL_HOME"), "Homing by hand", source, moves=True)
