"""The routes that read the journal. The service only passes on bytes that its reader made."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from cellctl.hmi.aside import history
from cellctl.hmi.backend import Backend
from cellctl.hmi.routes.answering import answer_aside
from cellctl.hmi.security.guard import NEEDS_TOKEN

_LARGEST_ID = 2**62
_Id = Annotated[int, Path(ge=0, le=_LARGEST_ID)]
_Before = Annotated[int | None, Query(ge=0, le=_LARGEST_ID, description="The last page's `older`")]
_Limit = Annotated[int, Query(ge=1, le=200)]
_Focus = Annotated[
    int | None, Query(description="A fault near which a very long cycle keeps all its detail")
]


def history_routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api", dependencies=[NEEDS_TOKEN])

    async def read(function: Callable[..., object], *args: object, missing: str = "") -> Response:
        return await answer_aside(backend, function, backend.journal_path(), *args, missing=missing)

    @router.get("/faults")
    async def faults(before: _Before = None, limit: _Limit = 50) -> Response:
        """`{faults, older}`: logged faults with their comments, newest first."""
        return await read(history.faults, limit, before)

    @router.get("/faults/{fault_id}")
    async def fault(fault_id: _Id) -> Response:
        """One logged fault with its comments, and the latest cycle that had begun by then."""
        return await read(history.fault, fault_id, missing=f"The journal has no fault {fault_id}.")

    @router.get("/cycles")
    async def cycles(before: _Before = None, limit: _Limit = 50) -> Response:
        """`{cycles, older}`: logged cycles, newest first."""
        return await read(history.cycles, limit, before)

    @router.get("/cycles/{cycle_id}")
    async def cycle(cycle_id: _Id, fault: _Focus = None) -> Response:
        """One cycle's traces, phases, holds, moves, faults, events, keyframes and showings."""
        missing = f"The journal has no cycle {cycle_id}."
        return await read(history.cycle, cycle_id, fault, missing=missing)

    @router.get("/audit")
    async def audit(before: _Before = None, limit: _Limit = 50) -> Response:
        """`{audit, older}`: who commanded, acknowledged, shelved or forced what, newest first."""
        return await read(history.audit, limit, before)

    return router
