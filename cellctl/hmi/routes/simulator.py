"""The routes that meddle with a simulated cell. A real cell answers 404 to each."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path

from cellctl.hmi.backend import Backend
from cellctl.hmi.routes.sending import Args, Desk, Done, From
from cellctl.hmi.security.guard import NEEDS_TOKEN
from cellctl.model.commands import Name
from cellctl.model.errors import suggest
from cellctl.model.settings.simulation import FailureKind

_LABELS = {
    FailureKind.PART_MISSING: "A part goes missing",
    FailureKind.STRAY_PART: "A stray part appears",
    FailureKind.DOUBLED: "A second part lies on the first",
    FailureKind.TILTED: "The part lies crooked",
    FailureKind.MISSEAT: "The next part is seated crooked",
    FailureKind.MISSED_GRIP: "The next grip closes on nothing",
    FailureKind.FALSE_GRIP: "The next grip feels a part that is not there",
    FailureKind.CRUSH: "The next grip presses too hard",
    FailureKind.SHIFT: "The next part turns in the jaws",
    FailureKind.SLIP: "The next part slips out at lift-off",
    FailureKind.DROP: "The next part falls on the way",
    FailureKind.STICK: "The next part sticks to the open jaws",
    FailureKind.JAM: "Jaws jam",
    FailureKind.DEAD_OUTPUT: "An output drives nothing",
    FailureKind.STUCK_ON: "An input sticks on",
    FailureKind.STUCK_OFF: "An input sticks off",
    FailureKind.CHATTER: "An input chatters",
    FailureKind.STUCK: "An input keeps its value",
    FailureKind.ROBOT_FAULT: "The robot faults",
    FailureKind.PENDANT_ON: "The teach pendant is turned on",
    FailureKind.ROBOT_SILENT: "The robot stops taking jobs",
    FailureKind.MACHINE_ALARM: "A machine raises an alarm",
    FailureKind.MACHINE_HANG: "A machine never ends its cycle",
    FailureKind.TOOL_WORN: "A machine's tool wears out",
    FailureKind.EARLY_SWAP: "A drawer is swapped before it is spent",
    FailureKind.PEEK: "A drawer is pulled out and pushed back unchanged",
    FailureKind.TABLE_JAM: "An index table stops half way through a turn",
    FailureKind.LINK_LOST: "A link is lost",
    FailureKind.FROZEN: "A device freezes",
    FailureKind.LATE_ANSWER: "A service answers late",
    FailureKind.EMPTY_ANSWER: "A service finds nothing",
    FailureKind.GARBLED_ANSWER: "A service answers nonsense",
}


@dataclass(frozen=True, slots=True)
class Target:
    name: str  # empty for the robot
    label: str


@dataclass(frozen=True, slots=True)
class Failure:
    kind: FailureKind
    label: str
    targets: list[Target]


class Injection(Args):
    kind: FailureKind
    target: Name = ""


def simulator_routes(backend: Backend, desk: Desk) -> APIRouter:
    async def simulated() -> None:
        if backend.status(with_signals=False).mode != "simulated":
            raise HTTPException(404, "This cell is not simulated.")

    router = APIRouter(prefix="/api", dependencies=[NEEDS_TOKEN, Depends(simulated)])

    @router.get("/failures")
    async def failures() -> list[Failure]:
        """The failures that this cell can have, each with what it can happen to."""
        return [
            Failure(kind, _LABELS[kind], [Target(*target) for target in targets.items()])
            for kind in FailureKind
            if (targets := backend.failure_targets(kind))
        ]

    @router.post("/failures")
    async def inject(sender: From, args: Injection) -> Done:
        """Cause a failure, now or at its next chance."""
        kind, target = args.kind, args.target
        if target not in (targets := backend.failure_targets(kind)):
            hint = suggest(target, targets) or "."
            raise HTTPException(404, f'There is no {kind.target} "{target}" for {kind}{hint}')
        return await desk.do(
            sender, "inject", args.model_dump(mode="json"), lambda: backend.inject(kind, target)
        )

    @router.post("/sim/{action_id:path}")
    async def sim_action(sender: From, action_id: Annotated[str, Path(max_length=512)]) -> Done:
        """Do one of the state's `sim_actions` to the simulated cell."""
        args = {"id": action_id}
        return await desk.do(sender, "sim", args, lambda: backend.sim_action(action_id))

    return router
