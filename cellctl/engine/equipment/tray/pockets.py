"""The ledger's page for one tray: what each pocket holds.

A pocket is unknown from the start of a handover until its outcome is proved, so whatever cuts one
short, no part is driven into another.
"""

from typing import Any

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.model.equipment import Grid, Nest, Pocket
from cellctl.model.kept import POCKET_LETTERS, PocketState, TrayLoad, tray_key

NEVER_SAID = "nobody has said"
_RAW, _EMPTY, _UNKNOWN = (POCKET_LETTERS[PocketState(n)] for n in ("raw", "empty", "unknown"))


class Pockets:
    def __init__(self, plane: Backplane, ledger: Ledger, name: str) -> None:
        self._plane = plane
        self._ledger = ledger
        self._name = name
        self._key = tray_key(name)
        self.refit()

    def refit(self) -> None:
        """Forget what was said of the tray under another recipe, or with another grid."""
        grid, recipe = self.grid, self._plane.map.recipe
        size = f"{grid.rows} by {grid.columns} at {' by '.join(f'{mm:g}' for mm in grid.pitch_mm)}"
        layout = f"{recipe.name}, {size}" if recipe else size
        load = TrayLoad(**self._plane.kept.get(self._key, {}))
        self._is_stored = load.layout == layout
        self.load = load if self._is_stored else TrayLoad(_UNKNOWN * grid.size, layout, NEVER_SAID)

    @property
    def _spec(self) -> Nest:
        return self._plane.map.nests[self._name]

    @property
    def grid(self) -> Grid:
        assert self._spec.grid is not None
        return self._spec.grid

    def name_of(self, pocket: int) -> str:
        return f"{self._name}.{pocket}"

    def state_of(self, pocket: int) -> PocketState:
        return self.load.states[pocket - 1]

    def has(self, state: PocketState) -> bool:
        return POCKET_LETTERS[state] in self.load.pockets

    def listed(self, *, is_known: bool) -> list[Pocket]:
        grid = self.grid
        return [
            Pocket(
                n, self.name_of(n), state if is_known else PocketState.UNKNOWN, grid.offset_mm(n)
            )
            for n, state in enumerate(self.load.states, start=1)
        ]

    def fill(self, parts: int | None, reason: str) -> None:
        """Take it for a new tray, with parts in its first pockets."""
        size, is_fed = self.grid.size, self._spec.parts_arrive
        count = size * is_fed if parts is None else parts
        letter = POCKET_LETTERS[PocketState.RAW if is_fed else PocketState.FINISHED]
        self.change(reason, pockets=(letter * count).ljust(size, _EMPTY), question="", misses=0)

    def ask(self, why: str) -> None:
        """Use no pocket until somebody has looked, or the tray has been swapped."""
        if not self.load.question:
            self.change(why, question=why)

    def mark(self, number: int, state: PocketState, reason: str, **changes: Any) -> None:
        letters = self.load.pockets
        marked = letters[: number - 1] + POCKET_LETTERS[state] + letters[number:]
        self.change(reason, pockets=marked, **changes)

    def change(self, reason: str, **changes: Any) -> None:
        load = self.load._replace(**changes)
        self.load, self._is_stored = load._replace(spent=self._is_spent(load)), True
        self._plane.kept.put(self._key, self.load._asdict(), reason)

    def review(self) -> None:
        """It may be spent because its last part has gone somewhere else."""
        if not self._is_stored:
            self.change("it is new to the cell, or to this recipe")
        elif _RAW not in self.load.pockets and self.load.spent != self._is_spent(self.load):
            self.change("its last part is out of the cell")

    def _is_spent(self, load: TrayLoad) -> bool:
        if load.part or _RAW in load.pockets or self._plane.map.lacks_a_recipe:
            return False
        spec = self._spec
        if not spec.parts_leave or _EMPTY not in load.pockets:
            return True
        on_their_way = self._ledger.batches.in_process(self._ledger.parts)
        awaits_one = any(part.origin.partition(".")[0] == self._name for part in on_their_way)
        return spec.parts_arrive and not awaits_one
