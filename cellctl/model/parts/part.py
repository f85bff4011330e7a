"""A part, and who owns it."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from cellctl.model.parts.condition import Condition

DELIVERED = "left the cell"  # the reason, by which a journal counts them
EXCEPTION_ROUTE = "exception route"  # owns every rejected part; no place can have this name


class Change(StrEnum):
    """What a custody event means. Its reason is only wording, which nothing may depend on."""

    OFFERED = "offered"  # a handover has begun
    HANDED_OVER = "handed_over"  # and has been proved
    DELIVERED = "delivered"
    REMOVED = "removed"  # it has left the cell in any other way
    REJECTED = "rejected"
    UPDATED = "updated"


@dataclass(frozen=True, slots=True)
class Part:
    """A part as the ledger had it when asked. Only `id` stays the same for life."""

    id: int
    owner: str | None  # the last confirmed: a nest, a gripper or EXCEPTION_ROUTE; None once gone
    condition: Condition = Condition.RAW
    uncertain: bool = False
    toward: str | None = None  # the taker of a handover that has not been proved
    evidence: tuple[str, ...] = ()  # what the sensors showed when it became uncertain
    question: str = ""  # why its condition may have changed unseen, until somebody says what it is
    operations: tuple[str, ...] = ()  # those that machines were seen to start and end, in order
    begun: str = ""  # one that a machine may have started, and was not seen to end

    def to_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _FIELDS}
        lists = {"evidence": list(self.evidence), "operations": list(self.operations)}
        return values | lists | {"condition": str(self.condition)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Part":
        """A field that is newer than the data takes its default."""
        values = {name: data[name] for name in _FIELDS if name in data}
        values.update(condition=Condition(data["condition"]), evidence=tuple(data["evidence"]))
        values.update(operations=tuple(data.get("operations", ())))
        return cls(**values)


_FIELDS = [each.name for each in fields(Part)]
