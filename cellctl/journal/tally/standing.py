"""What a cell is doing, as its events tell it, and which fault is to blame if it is down."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from cellctl.journal.audit_trail import RECOVERIES
from cellctl.model.faults import Reaction
from cellctl.model.steps.events import Kind

_RUNNING = ("execute", "suspended")


class Activity(StrEnum):
    """Every moment is exactly one of these."""

    RUNNING = "running"
    STARVED = "starved"
    BLOCKED = "blocked"
    FAULTED = "faulted"
    HELD = "held"
    STOPPED = "stopped"
    MANUAL = "manual"
    SERVICE_OFF = "service_off"


PLANNED = (Activity.RUNNING, Activity.STARVED, Activity.BLOCKED, Activity.FAULTED, Activity.HELD)


class Duty(StrEnum):
    """What a machine does in planned time. Journals store these."""

    RAN = "ran"
    WAITED = "waited"  # for the robot: it stood still while the cell ran
    STOOD = "stood"  # while the cell was suspended, faulted or held


def fault_key(fault: dict[str, Any]) -> str:
    return f"{fault['code']} {fault['message']}"


@dataclass
class Standing:
    """It is stored as JSON, so ids are strings."""

    state: str = "stopped"
    lacking: str = "starved"
    manual: bool = False
    recovering: bool = False
    faults: dict[str, str] = field(default_factory=dict)  # the open ones but warnings; keys by id
    culprit: str = ""  # the first-out of the latest stoppage, until a cycle completes
    down: bool = False  # that stoppage goes on
    machines: dict[str, bool] = field(default_factory=dict)  # whether each runs, once this run says

    @property
    def activity(self) -> Activity:
        if self.manual:
            return Activity.MANUAL
        if self.state in _RUNNING and not self.recovering:
            return Activity.RUNNING if self.state == "execute" else Activity(self.lacking)
        if self.down or (self.recovering and self.culprit):
            return Activity.FAULTED
        return Activity.HELD if self.state == "held" else Activity.STOPPED

    @property
    def producing(self) -> bool:
        return not (self.manual or self.recovering)

    @property
    def duties(self) -> dict[str, Duty]:
        """By machine. Outside planned time there are none."""
        if not self.machines or (activity := self.activity) not in PLANNED:
            return {}
        still = Duty.WAITED if activity is Activity.RUNNING else Duty.STOOD
        return {name: Duty.RAN if runs else still for name, runs in self.machines.items()}

    def restart(self) -> None:
        self.state, self.manual, self.recovering = "stopped", False, False
        self.machines = {}

    def follow(self, kind: Kind, data: dict[str, Any]) -> None:
        match kind:
            case Kind.STATE:
                self._enter(data["state"], data.get("cause", self.lacking))
            case Kind.MODE:
                self.manual = data["mode"] == "manual"
            case Kind.MACHINE:
                self.machines[data["machine"]] = data["running"]
            case Kind.COMMAND if data["name"] in RECOVERIES and data["refusal"] is None:
                self.recovering = True
            case Kind.CYCLE_ENDED if data["outcome"] == "completed":
                self.culprit = ""
            case Kind.FAULT_RAISED if data["reaction"] != Reaction.WARN:
                self.faults[str(data["id"])] = fault_key(data)
                if self._started and Reaction(data["reaction"]).halts:
                    self._blame(fault_key(data))
            case Kind.FAULT_CLOSED:
                self.faults.pop(str(data["fault"]), None)
        # Or a fault on Friday, dealt with and followed by Stop, would be charged the weekend.
        if not (self._started or self.faults):
            self.down = False

    @property
    def _started(self) -> bool:
        return self.state in (*_RUNNING, "held")

    def _enter(self, state: str, lacking: str) -> None:
        self.state, self.lacking = state, lacking
        if state == "execute":
            self.down = False
        elif state == "held" and self.faults:  # a deferred fault holds the cell later
            self._blame(next(iter(self.faults.values())))
        elif not self._started:
            self.recovering = False

    def _blame(self, key: str) -> None:
        if not (self.down or self.manual):
            self.culprit, self.down = key, True
