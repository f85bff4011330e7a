"""The one place that turns events into a picture of the cell.

A restart, a bench, a trial's judge, the cycle viewer and replay's evidence all follow events here.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from cellctl.model.faults import Comment, Fault
from cellctl.model.parts.part import EXCEPTION_ROUTE, Change, Part, outcome
from cellctl.model.signals import Value
from cellctl.model.steps.events import Kind, Restored
from cellctl.model.steps.start import CycleStart, OpenFault


@dataclass(slots=True, kw_only=True)
class Picture:
    state: str = "stopped"  # PackML
    steps: list[str] = field(default_factory=list)  # each task's named phase: "unload, approach"
    cycle: int | None = None  # the one in progress
    last_cycle: int = 0
    last_fault: int = 0
    last_part: int = 0
    parts: dict[int, Part] = field(default_factory=dict)  # those in the cell
    faults: dict[int, OpenFault] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    forces: dict[str, Value] = field(default_factory=dict)
    guards: dict[str, bool] = field(default_factory=dict)
    comments: dict[int, tuple[Comment, ...]] = field(default_factory=dict)  # as in `Restored`
    delivered: int = 0
    rejected: int = 0

    @classmethod
    def at(cls, start: CycleStart) -> "Picture":
        return cls(
            state="execute",
            last_cycle=start.last_cycle,
            last_fault=start.last_fault,
            last_part=start.last_part,
            # No event says where a dry cycle's imaginary parts go, so they are not shown at all.
            parts={} if start.dry else {part.id: part for part in start.parts},
            faults={each.fault.id: each for each in start.faults},
            memory=dict(start.memory),
            kept=dict(start.kept),
            forces={name: force.value for name, force in start.forces.items()},
        )

    @property
    def step(self) -> str:
        return " + ".join(self.steps)

    def follow(self, kind: Kind, data: dict[str, Any]) -> None:
        match kind:
            case Kind.STATE:
                self.state = data["state"]
            case Kind.PHASE:
                self.steps.append(data["step"])
            case Kind.PHASE_ENDED if data["step"] in self.steps:
                self.steps.remove(data["step"])
            case Kind.CYCLE_STARTED | Kind.CYCLE_ENDED:
                self.last_cycle = data["cycle"]
                self.cycle = self.last_cycle if kind is Kind.CYCLE_STARTED else None
                if self.cycle:
                    self.guards, self.steps = {}, []
                    self.comments = {n: c for n, c in self.comments.items() if n in self.faults}
            case Kind.GUARDS:
                self.guards = data["inputs"]
            case Kind.CUSTODY:
                self._follow_part(Part.from_json(data))
                counted_as = outcome(data.get("change"), data["condition"])
                self.delivered += counted_as is Change.DELIVERED
                self.rejected += counted_as is Change.REJECTED
            case Kind.MEMORY | Kind.KEPT if "value" in data:
                (self.kept if kind is Kind.KEPT else self.memory)[data["key"]] = data["value"]
            case Kind.MEMORY:
                self.memory.pop(data["key"], None)
            case Kind.FORCED:
                self.forces[data["signal"]] = data["value"]
            case Kind.UNFORCED:
                self.forces.pop(data["signal"], None)
            case _:
                self._follow_fault(kind, data)
                self._follow_comment(data)

    def _follow_part(self, part: Part) -> None:
        self.last_part = max(self.last_part, part.id)
        self.parts[part.id] = part
        if part.owner in (None, EXCEPTION_ROUTE):
            del self.parts[part.id]

    def _follow_fault(self, kind: Kind, data: dict[str, Any]) -> None:
        if kind is Kind.FAULT_RAISED:
            self.last_fault = max(self.last_fault, data["id"])
            self.faults[data["id"]] = OpenFault(Fault.from_json(data))
        elif (known := self.faults.get(data.get("fault", 0))) is None:
            return
        elif kind in (Kind.FAULT_CLEARED, Kind.FAULT_RETURNED):
            self.faults[known.fault.id] = replace(known, active=kind is Kind.FAULT_RETURNED)
        elif kind is Kind.FAULT_ACKNOWLEDGED:
            self.faults[known.fault.id] = replace(known, acknowledged_by=data["user"])
        elif kind is Kind.FAULT_CLOSED:
            del self.faults[known.fault.id]

    def _follow_comment(self, data: dict[str, Any]) -> None:
        if data.get("comment") and (fault := data.get("fault", 0)) in self.faults:
            comment = Comment(data["user"], data["comment"])
            self.comments[fault] = (*self.comments.get(fault, ()), comment)

    def part_at(self, place: str) -> Part | None:
        return next((part for part in self.parts.values() if part.owner == place), None)

    def restored(self, last_event: int) -> Restored:
        """Return what the next run of the service begins with."""
        return Restored(
            last_event=last_event,
            last_fault=self.last_fault,
            last_cycle=self.last_cycle,
            last_part=self.last_part,
            unfinished_cycle=self.cycle,
            faults=tuple((each.fault, each.acknowledged_by) for each in self.faults.values()),
            parts=tuple(part for _, part in sorted(self.parts.items())),
            memory=dict(self.memory),
            kept=dict(self.kept),
            guards=self.guards,
            comments=dict(self.comments),
            delivered=self.delivered,
            rejected=self.rejected,
        )
