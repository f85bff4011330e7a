"""The custody ledger: which part is in which slot."""

from collections.abc import Iterable
from dataclasses import replace

from cellctl.engine.control.backplane import Backplane
from cellctl.model.parts.condition import Condition
from cellctl.model.parts.part import DELIVERED, EXCEPTION_ROUTE, Change, Part
from cellctl.model.steps.events import Kind, Restored
from cellctl.model.steps.start import CycleStart


class Ledger:
    """The parts in the cell, at most one to a slot. It journals each change with its reason."""

    def __init__(self, plane: Backplane, start: CycleStart, restored: Restored) -> None:
        self._plane = plane
        self.delivered, self.rejected = restored.delivered, restored.rejected
        self.counted_since = restored.counted_since
        self.reset(start.parts, start.last_part)

    def save(self, start: CycleStart) -> None:
        start.parts, start.last_part = list(self.parts), self.last_id

    def reset(self, parts: Iterable[Part], last_id: int) -> None:
        self._by_owner = {part.owner: part for part in parts}
        self.last_id = last_id
        self._list()

    def _list(self) -> None:
        self.parts = tuple(sorted(self._by_owner.values(), key=lambda part: part.id))
        # The slots at either end of a transfer that has not been proved.
        self.in_flux = {name for p in self.parts if p.toward for name in (p.owner, p.toward)}

    def at(self, slot: str) -> Part | None:
        return self._by_owner.get(slot)

    def find(self, part_id: int) -> Part | None:
        return next((part for part in self._by_owner.values() if part.id == part_id), None)

    def admit(self, slot: str, reason: str, condition: Condition = Condition.RAW) -> Part:
        """Enter a part that the cell has not seen before."""
        self.last_id += 1
        return self._store(None, Part(self.last_id, slot, condition), reason)

    def confirm(self, part: Part, owner: str | None, reason: str) -> Part:
        """Record a proved owner, or with None that the part has been removed."""
        change = Change.REMOVED if owner is None else Change.UPDATED
        return self._store(part, _proved(part, owner), reason, change)

    def hand_over(self, part: Part, taker: str) -> Part:
        return self._store(part, _proved(part, taker), "handover proved", Change.HANDED_OVER)

    def deliver(self, part: Part) -> Part:
        return self._store(part, _proved(part, None), DELIVERED, Change.DELIVERED)

    def reject(self, part: Part) -> Part:
        rejected = replace(_proved(part, EXCEPTION_ROUTE), condition=Condition.SUSPECT)
        return self._store(part, rejected, "rejected", Change.REJECTED)

    def offer(self, part: Part, taker: str) -> Part:
        offered = replace(_proved(part, part.owner), toward=taker)
        return self._store(part, offered, "handover begun", Change.OFFERED)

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

    def question(self, part: Part, why: str) -> Part:
        return self._store(part, replace(part, question=why), why)

    def vouch(self, part: Part, condition: Condition, reason: str) -> Part:
        """Take a person's word for the condition, which answers any question about it."""
        vouched = replace(part, condition=condition, question="")
        if condition is Condition.RAW:
            vouched = replace(vouched, operations=(), begun="")
        elif part.begun and condition not in (part.condition, Condition.SUSPECT):
            vouched = _after(vouched, part.begun)
        return self._store(part, vouched, reason)

    def begin_operation(self, part: Part, operation: str) -> Part:
        """Record that a machine may be at work on a part, which is suspect until that is proved."""
        begun = replace(part, condition=Condition.SUSPECT, begun=operation)
        return self._store(part, begun, f"{operation} is not proved")

    def end_operation(self, part: Part, operation: str, condition: Condition) -> Part:
        ended = replace(_after(part, operation), condition=condition)
        return self._store(part, ended, f"{operation} was seen to start and end")

    def _store(
        self, old: Part | None, new: Part, reason: str, change: Change = Change.UPDATED
    ) -> Part:
        if (other := self._by_owner.get(new.owner)) and other.id != new.id:
            raise ValueError(f"{new.owner} already owns part {other.id}")
        if old is not None:
            del self._by_owner[old.owner]
        if new.owner not in (None, EXCEPTION_ROUTE):
            self._by_owner[new.owner] = new
        self._list()
        self._plane.record(Kind.CUSTODY, **new.to_json(), change=str(change), reason=reason)
        if not self._plane.mode.dry:
            self.delivered += change is Change.DELIVERED
            self.rejected += change is Change.REJECTED
        return new


def _after(part: Part, operation: str) -> Part:
    return replace(part, operations=tuple(dict.fromkeys([*part.operations, operation])), begun="")


def _proved(part: Part, owner: str | None) -> Part:
    return replace(part, owner=owner, uncertain=False, toward=None, evidence=())
