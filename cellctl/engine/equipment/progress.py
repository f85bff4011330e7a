"""Notices a program that goes round and round and moves no part."""

from dataclasses import dataclass

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.equipment.unit import Unit
from cellctl.model.cellmap import CellMap
from cellctl.model.checks.verdicts import Cause
from cellctl.model.parts.condition import Condition

MOST_FRUITLESS = 10  # cycles in a row


def is_worked_by_the_ledger(cellmap: CellMap) -> bool:
    """A program for plain nests, piles and stacks may well go round until a part comes."""
    nests = cellmap.nests.values()
    return bool(cellmap.indexers) or any(
        nest.operation or nest.gang or nest.grid or nest.holds.swallows for nest in nests
    )


@dataclass
class _State:
    parts: str = ""  # where each was, and in what condition, as the latest cycle began
    fruitless: int = 0


class Progress(Unit[_State]):
    """`fetch`, `tend` and `deliver` do nothing if they cannot, and a cell that does must say so."""

    kind = "progress"

    def __init__(self, plane: Backplane, ledger: Ledger) -> None:
        super().__init__(plane, "cell", "cell", _State())
        self._ledger = ledger

    def on_start(self) -> None:
        self._state = _State()

    def on_cycle(self) -> None:
        parts = self._ledger.parts
        # A part may come from a tray and leave again within one cycle, so count those too.
        places = (f"{part.id} {part.owner} {part.condition}" for part in parts)
        now = "; ".join([str(self._ledger.last_id), *places])
        is_working = any(part.begun and part.condition is Condition.IN_PROCESS for part in parts)
        fruitless = 0 if is_working or now != self._state.parts else self._state.fruitless + 1
        self._state = _State(now, fruitless % MOST_FRUITLESS)
        if fruitless == MOST_FRUITLESS:
            self._plane.alarms.raise_fault(Cause("no_progress", str(MOST_FRUITLESS)))
