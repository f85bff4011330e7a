from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from argon2 import PasswordHasher

from cellctl.hmi.app import create_app
from cellctl.hmi.security import accounts
from cellctl.hmi.security.sessions import Sessions
from cellctl.model.parts.part import Part
from cellctl.model.signals import Quality
from cellctl.model.status import (
    Answer,
    CellStatus,
    FaultStatus,
    FindingStatus,
    ManualStatus,
    PlaceStatus,
    SignalStatus,
)

HELD = CellStatus(
    cell="lathe-1",
    state="held",
    hold=3,
    finishing=False,
    cycle=12,
    completed=11,
    step="unload, approach",
    phase="idle",
    waiting_for="Acknowledge fault 7",
    robot_at="home",
    refusals={"unhold": "Fault 7 is not acknowledged.", "stop": None},
    faults=[
        FaultStatus(
            id=7,
            code="part_missing",
            message="Part missing at left nest",
            reaction="hold",
            step="unload, approach",
            findings=[FindingStatus("PX101 left nest, plc discrete:0", "ON", "OFF", "OFF")],
            remedy="Seat a part in the left nest, acknowledge, then resume.",
            first_out=True,
            active=True,
            acknowledged=False,
            acknowledged_by=None,
            logged=True,
        )
    ],
    places=[
        PlaceStatus(
            name="left",
            label="left nest",
            kind="nest",
            part=Part(4, "left", uncertain=True),
            problem="Part 4 should be here.",
            answers=[Answer("I removed part 4", "part_removed", {"place": "left", "part": 4})],
        )
    ],
    signals={
        "left_prox": SignalStatus(False, Quality.GOOD),
        "air_bar": SignalStatus(None, Quality.STALE, "no answer"),
    },
)


class FakeBackend:
    """A held cell that notes what it is sent, and gives `answer`: a refusal or an exception."""

    def __init__(self):
        self.cell = HELD
        self.stepping = True
        self.accounts = {}
        self.answer = None
        self.received = []
        self.notes = []
        self.looks = 0
        self.map = SimpleNamespace(shown=tuple(HELD.signals))

    def change(self, **changes):
        self.cell = replace(self.cell, **changes)

    def cellmap(self):
        return self.map

    def status(self, *, with_signals=True):
        self.looks += 1
        return self.cell if with_signals else replace(self.cell, signals={})

    def signals(self, names):
        return {name: self.cell.signals[name] for name in names}

    def manual(self):
        groups = ("modes", "program", "moves", "jaws", "machines", "forceable")
        lists = {name: [] for name in groups}
        return ManualStatus(**lists, outputs={}, force_refusal="Go to Manual mode first")

    def memory(self):
        return {"count": 3}

    def healthy(self):
        return self.stepping

    def metrics(self):
        return b""

    async def send(self, command, user):
        self.received.append((command.name, user, command.args))
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer

    async def note(self, name, user, args, refusal):
        self.notes.append((name, user, args, refusal))

    def failure_targets(self, kind):
        return {"left": "left nest"} if kind == "part_missing" else {}

    def inject(self, kind, target):
        self.received.append((kind, target))
        return self.answer

    def sim_action(self, action_id):
        self.received.append(action_id)
        return self.answer

    def world(self):
        return None

    def journal_path(self):
        return Path("cellctl.db")

    def now_us(self):
        return 0

    async def run_aside(self, function, *args):
        return b"{}"

    def account(self, name):
        return self.accounts.get(name)

    def has_accounts(self):
        return bool(self.accounts)


@pytest.fixture
def cheap_hashes(monkeypatch):
    hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr(accounts, "_HASHER", hasher)


@pytest.fixture
def backend():
    return FakeBackend()


class Clock:
    now_s = 0

    def __call__(self):
        return self.now_s


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def sessions(clock):
    return Sessions(clock)


@pytest.fixture
def app(backend, sessions):
    return create_app(backend, sessions, hosts=["Cell7.plant.example"])


@pytest.fixture
def client_for(app):
    def make(token=None, address="127.0.0.1"):
        return httpx.AsyncClient(
            transport=httpx.ASGITransport(app, raise_app_exceptions=False, client=(address, 1)),
            base_url="http://127.0.0.1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
        )

    return make


@pytest.fixture
def stranger(client_for):
    return client_for()


@pytest.fixture
def viewer(client_for, sessions):
    return client_for(sessions.open("vic", "viewer"))


@pytest.fixture
def operator(client_for, sessions):
    return client_for(sessions.open("olga", "operator"))


@pytest.fixture
def engineer(client_for, sessions):
    return client_for(sessions.open("erin", "engineer"))
