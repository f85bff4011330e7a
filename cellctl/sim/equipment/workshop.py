"""What has truly been done to each part, and whether it then goes where it should."""

from dataclasses import dataclass, field

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Machine, Nest
from cellctl.model.parts.condition import Condition
from cellctl.sim.equipment.mechanics import Mechanics


@dataclass
class _History:
    is_whole: bool  # it came in as a blank. Of one that a hand put in, only the rest is known
    begun: list[str] = field(default_factory=list)
    ended: list[str] = field(default_factory=list)
    is_finished: bool = False
    source: str = ""  # the station at which it came in


class Workshop:
    def __init__(self, cellmap: CellMap, mechanics: Mechanics) -> None:
        self._mechanics = mechanics
        self._histories: dict[int, _History] = {}  # by serial
        if any(nest.operation or nest.fed_by for nest in cellmap.nests.values()):
            mechanics.on_join.append(self._joined)
            mechanics.on_pick.append(self._picked)
            mechanics.on_lay.append(self._laid)

    def _picked(self, nest: Nest, part: int) -> None:
        holders = [*self._mechanics.nests.values(), *self._mechanics.grippers.values()]
        present = {holder.part for holder in holders}  # type: ignore[attr-defined]
        self._histories = {n: each for n, each in self._histories.items() if n in present}
        new = _History(is_whole=nest.parts_arrive, source=nest.name.partition(".")[0])
        history = self._histories.setdefault(part, new)
        if self._mechanics.entered_by in nest.regrip:
            self._give(history, nest.operation)

    def _joined(self, nest: Nest, component: int, base: int) -> None:
        self._give(self._histories.setdefault(base, _History(is_whole=False)), nest.operation)

    def _give(self, history: _History, operation: str) -> None:
        if operation in history.begun:
            self._mechanics.damage.append(f"a part was given {operation} twice")
        history.begun.append(operation)
        history.ended.append(operation)

    def history_of(self, part: int | None) -> str | None:
        return repr(self._histories.get(part)) if part else None

    def begin(self, part: int, nest: Nest, machine: Machine) -> None:
        history = self._histories.setdefault(part, _History(is_whole=False))
        if machine.operation in history.begun:
            self._mechanics.damage.append(f"a part was given {machine.operation} twice")
        self._require(history, nest)
        history.begun.append(machine.operation)

    def end(self, parts: list[int], machine: Machine) -> None:
        for history in filter(None, map(self._histories.get, parts)):
            history.ended.append(machine.operation)
            history.is_finished |= machine.finishes

    def _laid(self, nest: Nest, part: int) -> None:
        if (history := self._histories.get(part)) is None:
            return
        if history.is_whole and nest.fed_by and history.source not in nest.fed_by:
            self._mechanics.damage.append(f"the {nest.label} got a part from {history.source}")
        if not nest.parts_leave:
            return
        self._require(history, nest)
        is_spoiled = sorted(history.begun) != sorted(history.ended)
        is_unfinished = history.is_whole and not history.is_finished
        if nest.accepts == (Condition.FINISHED,) and (is_spoiled or is_unfinished):
            self._mechanics.damage.append(f"a part that was not finished left by the {nest.label}")

    def _require(self, history: _History, nest: Nest) -> None:
        for operation in nest.requires if history.is_whole else ():
            if operation not in history.ended:
                self._mechanics.damage.append(
                    f"the {nest.label} got a part that missed {operation}"
                )
