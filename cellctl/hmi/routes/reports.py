"""The reports' routes. The service only passes on what its reader made."""

import json
from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from cellctl.hmi.aside import reports
from cellctl.hmi.backend import Backend
from cellctl.hmi.routes.answering import answer_aside
from cellctl.hmi.security.guard import NEEDS_TOKEN
from cellctl.model.errors import InputError
from cellctl.model.settings.reporting import GROUPINGS, NAMED_SHIFTS, SECTIONS
from cellctl.reports.export import Page
from cellctl.reports.query import Query as ReportQuery

_DAY = "A date such as 2030-01-31, or a time such as 2030-01-31T06:00"
_From = Annotated[str | None, Query(alias="from", max_length=40, description=_DAY)]
_To = Annotated[str | None, Query(alias="to", max_length=40, description=_DAY)]
_Month = Annotated[str | None, Query(max_length=40, description="Such as 2030-01")]
_Shift = Annotated[str | None, Query(pattern=f"^({'|'.join(NAMED_SHIFTS)})$")]
_WithCsv = Annotated[bool, Query(description="Add every section's CSV, of these very figures")]
_By = Annotated[str | None, Query(pattern=f"^({'|'.join(GROUPINGS)})$")]
_Zone = Annotated[str | None, Query(max_length=80, description="In place of the map's time zone")]
_Part = Annotated[int | None, Query(ge=1, description="Give this part's history instead")]
_Serial = Annotated[
    str | None, Query(max_length=100, description="Give the history of each part that has it")
]
_Recipe = Annotated[str | None, Query(max_length=200, description="Only the parts of this recipe")]
_Batch = Annotated[int | None, Query(ge=1, description="Only the parts of this batch")]
_Section = Annotated[str, Query(pattern=f"^({'|'.join(SECTIONS)})$", description="For CSV")]
_Format = Annotated[Literal["json", "csv"] | None, Query(alias="format")]


def report_routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api", dependencies=[NEEDS_TOKEN])

    @router.get("/report")
    async def report(
        first: _From = None,
        last: _To = None,
        month: _Month = None,
        shift: _Shift = None,
        by: _By = None,
        tz: _Zone = None,
        part: _Part = None,
        serial: _Serial = None,
        section: _Section = "summary",
        form: _Format = None,
        with_csv: _WithCsv = False,
    ) -> Response:
        """The figures of a period, or one part's history; as JSON, or one section as CSV."""
        query = _parse(first=first, last=last, month=month, by=by, time_zone=tz, shift=shift)
        if part and serial is not None:
            raise HTTPException(422, "Give either a part's number or its serial number.")
        sought = part or serial
        csv = section if form == "csv" else None
        args = backend.journal_path(), query, sought, csv, backend.now_us(), with_csv
        answer = await answer_aside(backend, reports.report, *args)
        body = _unless_refused(answer, 422 if sought is None else 404)
        if csv is None:
            return answer
        name = f"report-{csv}" if sought is None else f"part-{part}" if part else "part"
        return Response(json.loads(body), media_type="text/csv", headers=_saved_as(name))

    @router.get("/parts", response_class=StreamingResponse)
    async def parts(
        first: _From = None,
        last: _To = None,
        month: _Month = None,
        shift: _Shift = None,
        tz: _Zone = None,
        recipe: _Recipe = None,
        batch: _Batch = None,
    ) -> Response:
        """The parts that have left the cell, as CSV with a column for each recorded value."""
        query = _parse(first=first, last=last, month=month, time_zone=tz, shift=shift)
        args = backend.journal_path(), query, recipe, batch
        answer = await answer_aside(backend, reports.begin_export, *args)
        pages = _pages(backend, json.loads(_unless_refused(answer, 422)))
        return StreamingResponse(pages, media_type="text/csv", headers=_saved_as("parts"))

    return router


async def _pages(backend: Backend, page: Page) -> AsyncIterator[str]:
    """A failure cuts the connection, so that nobody takes part of the file for all of it."""
    yield page["text"]
    while page["rest"]:
        args = backend.journal_path(), page | {"text": ""}
        page = json.loads(await backend.run_aside(reports.continue_export, *args))
        yield page["text"]


def _parse(**asked: str | None) -> ReportQuery:
    try:
        return ReportQuery.parse(**asked)
    except InputError as error:
        raise HTTPException(422, str(error)) from None


def _unless_refused(answer: Response, status: int) -> bytes:
    if (body := bytes(answer.body)).startswith(b'{"detail":'):
        raise HTTPException(status, json.loads(body)["detail"])
    return body


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}.csv"'}
