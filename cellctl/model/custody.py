"""The custody ledger: who owns each part."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from cellctl.model.condition import Condition

EXCEPTION_ROUTE = "exception route"  # owns every rejected part; no place can have this name
LEFT = "left the cell"  # the reason given for a part that has been delivered


@dataclass(frozen=True, slots=True)
class Part:
    """A part as the ledger had it when asked. Only `id` stays the same for life."""

    id: int
    owner: str | None  # the last confirmed: a nest, a gripper or EXCEPTION_ROUTE; None once gone
    condition: Condition = Condition.RAW
    uncertain: bool = False
    toward: str | None = None  # the taker of a handover that has not been proved
    evidence: tuple[str, ...] = ()  # what the sensors showed when it became uncertain

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "owner": self.owner,
            "condition": str(self.condition),
            "uncertain": self.uncertain,
            "toward": self.toward,
            "evidence": list(self.evidence),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Part":
        fields = data["id"], data["owner"], Condition(data["condition"]), data["uncertain"]
        return cls(*fields, data["toward"], tuple(data["evidence"]))


class Ledger:
    """The parts in the cell, at most one to a place. It reports each change with its reason."""

    def __init__(
        self, parts: Iterable[Part], last_id: int, report: Callable[[Part, str], None]
    ) -> None:
        self._by_owner = {part.owner: part for part in parts}
        self.last_id = last_id
        self._report = report
        self._list()

    def _list(self) -> None:
        self.parts = tuple(sorted(self._by_owner.values(), key=lambda part: part.id))
        # The places at either end of a handover that has not been proved.
        self.in_flux = {name for p in self.parts if p.toward for name in (p.owner, p.toward)}

    def at(self, place: str) -> Part | None:
        return self._by_owner.get(place)

    def find(self, part_id: int) -> Part | None:
        return next((part for part in self._by_owner.values() if part.id == part_id), None)

    def admit(self, place: str, reason: str, condition: Condition = Condition.RAW) -> Part:
        """Enter a part that the cell has not seen before."""
        self.last_id += 1
        return self._store(None, Part(self.last_id, place, condition), reason)

    def confirm(self, part: Part, owner: str | None, reason: str) -> Part:
        """Record a proved owner, or with None that the part has left the cell."""
        return self._store(part, Part(part.id, owner, part.condition), reason)

    def reject(self, part: Part) -> Part:
        return self._store(part, Part(part.id, EXCEPTION_ROUTE, Condition.SUSPECT), "rejected")

    def offer(self, part: Part, taker: str) -> Part:
        offered = Part(part.id, part.owner, part.condition, toward=taker)
        return self._store(part, offered, "handover begun")

    def doubt(self, part: Part, reason: str, evidence: Iterable[object]) -> Part:
        found = tuple(dict.fromkeys(map(str, evidence)))
        return self._store(part, replace(part, uncertain=True, evidence=found), reason)

    def withdraw(self, part: Part, likely_owner: str) -> Part:
        """End an unproved handover without proof. The part stays uncertain."""
        doubted = replace(part, owner=likely_owner, uncertain=True, toward=None)
        return self._store(part, doubted, "the handover was given up")

    def reassure(self, part: Part, condition: Condition) -> Part:
        seen = replace(part, uncertain=False, evidence=(), condition=condition)
        return self._store(part, seen, "seen again")

    def mark(self, part: Part, condition: Condition) -> Part:
        return self._store(part, replace(part, condition=condition), f"marked {condition}")

    def _store(self, old: Part | None, new: Part, reason: str) -> Part:
        if (other := self._by_owner.get(new.owner)) and other.id != new.id:
            raise ValueError(f"{new.owner} already owns part {other.id}")
        if old is not None:
            del self._by_owner[old.owner]
        if new.owner not in (None, EXCEPTION_ROUTE):
            self._by_owner[new.owner] = new
        self._list()
        self._report(new, reason)
        return new
