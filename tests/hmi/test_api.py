import json
from dataclasses import asdict, fields

import pytest

from cellctl.hmi.app import create_app
from cellctl.hmi.security.sessions import Sessions
from cellctl.model.status import CellStatus
from tests.hmi.conftest import FakeBackend


@pytest.fixture(scope="module")
def shared():
    """One app for all these cases, since building it takes longer than any of them."""
    backend, sessions = FakeBackend(), Sessions()
    return create_app(backend, sessions), backend, sessions


@pytest.fixture
def app(shared):
    return shared[0]


@pytest.fixture
def backend(shared):
    shared[1].__init__()
    return shared[1]


@pytest.fixture
def sessions(shared, backend):
    return shared[2]


async def test_the_state_is_all_of_the_cells_status(viewer, backend):
    state = (await viewer.get("/api/state")).json()
    assert state == json.loads(json.dumps(asdict(backend.cell)))
    assert state["signals"]["left_prox"]["value"] is False


async def test_the_openapi_document_types_the_state_and_the_errors(stranger):
    document = (await stranger.get("/openapi.json")).json()
    schemas = document["components"]["schemas"]
    assert set(schemas["CellStatus"]["properties"]) == {each.name for each in fields(CellStatus)}
    assert schemas["Error"]["properties"]["detail"]["type"] == "string"
    assert "HTTPValidationError" not in schemas


@pytest.mark.parametrize(
    ("stepping", "status", "header"), [(True, 200, "true"), (False, 503, "false")]
)
async def test_a_stalled_engine_shows(stranger, viewer, backend, stepping, status, header):
    backend.stepping = stepping
    assert (await stranger.get("/healthz")).status_code == status
    assert (await viewer.get("/api/state")).headers["Cell-Healthy"] == header


@pytest.mark.parametrize(
    "name", ["reset", "start", "hold", "unhold", "complete", "stop", "abort", "clear", "carry_on"]
)
@pytest.mark.parametrize("body", [None, {}])
async def test_a_plain_command_is_sent_once_with_its_user(operator, backend, name, body):
    response = await operator.post(f"/api/commands/{name}", json=body)
    assert (response.status_code, response.json()) == (200, {"state": "held"})
    assert backend.received == [(name, "olga", {})]


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("unhold", {"hold": 3}),
        ("unhold", {"hold": 0}),
        ("part_here", {"place": "left"}),
        ("part_here", {"place": "left", "part": 4, "condition": "suspect"}),
        ("part_removed", {"place": "left"}),
        ("part_removed", {"place": "left", "part": 4}),
        ("reject", {"place": "gripper"}),
        ("open_jaws", {"place": "fixture.left"}),
    ],
)
async def test_a_command_carries_only_the_arguments_given(operator, backend, name, args):
    await operator.post(f"/api/commands/{name}", json=args)
    assert backend.received == [(name, "olga", args)]


@pytest.mark.parametrize("name", ["carry_on", "reject", "open_jaws"])
async def test_a_recovery_needs_an_operator_and_the_cells_consent(
    stranger, viewer, operator, backend, name
):
    path, body = f"/api/commands/{name}", {"place": "gripper"}
    assert (await stranger.post(path, json=body)).status_code == 401
    assert (await viewer.post(path, json=body)).status_code == 403
    assert backend.received == []
    backend.answer = "That is not on offer."
    response = await operator.post(path, json=body)
    assert (response.status_code, response.json()) == (409, {"detail": backend.answer})


async def test_a_malformed_body_does_not_block_a_stop(operator):
    headers = {"Content-Type": "application/json"}
    assert (await operator.post("/api/commands/stop", content="{", headers=headers)).is_success


async def test_a_refusal_is_a_409_with_the_reason(operator, backend):
    backend.answer = "Fault 7 is not acknowledged."
    response = await operator.post("/api/commands/unhold")
    assert (response.status_code, response.json()) == (409, {"detail": backend.answer})


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [(TimeoutError(), 503, "not confirmed"), (KeyError("inner"), 500, "its log says why")],
)
async def test_a_failed_command_says_so_and_is_not_sent_again(
    operator, backend, error, status, words
):
    backend.answer = error
    response = await operator.post("/api/commands/start")
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert len(backend.received) == 1


@pytest.mark.parametrize(
    ("body", "comment"),
    [
        (None, ""),
        ({"comment": None}, ""),
        ({"comment": "<b>swarf</b> é"}, "<b>swarf</b> é"),
        ({"comment": "x" * 500}, "x" * 500),
    ],
)
async def test_an_acknowledgement_names_its_fault(operator, backend, body, comment):
    assert (await operator.post("/api/faults/7/ack", json=body)).status_code == 200
    given = {"comment": comment} if comment else {}
    assert backend.received == [("acknowledge", "olga", {"fault": 7, **given})]


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("commands/strat", None, 404, 'no command "strat"; did you mean "start"?'),
        ("commands/acknowledge", {"fault": 7}, 404, "no command"),
        ("commands/unhold", {"hold": True}, 422, 'The entry "hold" must be a whole number.'),
        ("commands/unhold", {"hold": 2**63}, 422, '"hold"'),
        ("commands/unhold", {"hodl": 3}, 422, '"hodl"'),
        ("commands/unhold", {"\ud800": 3}, 422, "not valid"),
        ("commands/unhold", [3], 422, "JSON object"),
        ("commands/part_here", None, 422, "JSON object"),
        ("commands/part_here", {"part": 4}, 422, 'The entry "place" is missing.'),
        ("commands/part_here", {"place": "left", "condition": "shiny"}, 422, "'suspect'"),
        ("commands/part_removed", {"place": "left", "condition": "raw"}, 422, '"condition"'),
        ("commands/carryon", None, 404, 'did you mean "carry_on"?'),
        ("commands/reject", None, 422, "JSON object"),
        ("commands/reject", {"place": "gripper", "part": 4}, 422, '"part"'),
        ("commands/open_jaws", {}, 422, '"place"'),
        ("faults/8/ack", None, 404, "Fault 8 is not open."),
        ("faults/seven/ack", None, 422, '"fault_id"'),
        ("faults/7/ack", {"comment": "x" * 501}, 422, "is too long: it may have 500 characters."),
        ("faults/7/ack", {"comment": "\ud800"}, 422, '"comment"'),
        ("nothing", None, 404, "nothing at this address"),
        ("state", None, 405, "another method"),
    ],
)
async def test_a_bad_request_gets_one_sentence_and_never_reaches_the_cell(
    operator, backend, path, body, status, words
):
    headers = {"Content-Type": "application/json"}
    response = await operator.post(f"/api/{path}", content=json.dumps(body), headers=headers)
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert backend.received == []


async def test_a_sim_action_is_carried_out_or_refused(operator, backend):
    backend.change(mode="simulated")
    assert (await operator.post("/api/sim/seat%3Afixture%2Fleft")).json() == {"state": "held"}
    assert backend.received == ["seat:fixture/left"]
    backend.answer = "The left nest is full."
    response = await operator.post("/api/sim/seat")
    assert (response.status_code, response.json()) == (409, {"detail": backend.answer})
    assert backend.notes == [
        ("sim", "olga", {"id": "seat:fixture/left"}, None),
        ("sim", "olga", {"id": "seat"}, backend.answer),
    ]


@pytest.mark.parametrize("mode", ["live", "shadow"])
async def test_a_real_cell_has_no_sim_actions(operator, engineer, backend, mode):
    backend.change(mode=mode)
    assert (await operator.post("/api/sim/seat")).status_code == 404
    assert (await engineer.get("/api/failures")).status_code == 404
    assert (await engineer.post("/api/failures", json={"kind": "robot_fault"})).status_code == 404
    assert backend.received == []
