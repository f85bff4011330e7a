"""The recipe, the settings and the batch that the cell runs under."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.equipment.unit import Need, Obstacle, Stateless, Unit
from cellctl.model.errors import suggest
from cellctl.model.kept import RECIPE, setting_key
from cellctl.model.parts.part import Part
from cellctl.model.settings.recipes import NoSuchValueError
from cellctl.model.signals import Value
from cellctl.model.status import Answer


class Settings(Mapping[str, Any]):
    """What people have entered, as it is now."""

    def __init__(self, plane: Backplane) -> None:
        self._plane = plane

    def __getitem__(self, name: str) -> Value:
        settings = self._plane.map.settings
        if name not in settings:
            raise NoSuchValueError(f'the map has no setting "{name}"{suggest(str(name), settings)}')
        value: Value = self._plane.kept.get(setting_key(name), settings[name].default)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._plane.map.settings)

    def __len__(self) -> int:
        return len(self._plane.map.settings)


class Production(Unit[Stateless]):
    kind = "production"

    def __init__(self, plane: Backplane, ledger: Ledger) -> None:
        super().__init__(plane, "cell", "cell", Stateless())
        self._ledger = ledger
        self.settings = Settings(plane)

    def parts_of_others_than(self, recipe: str) -> list[Part]:
        """Return the parts that this recipe's equipment and values would mishandle."""
        begun = self._ledger.batches.in_process(self._ledger.parts)
        return [part for part in begun if part.recipe not in ("", recipe)]

    def on_boot(self) -> None:
        """The map may have lost the recipe that was running, or have only one."""
        recipe, kept = self._plane.map.recipe, self._plane.kept
        if (name := recipe.name if recipe else None) != kept.get(RECIPE):
            kept.put(RECIPE, name, "the map's recipes have changed")

    def to_move(self) -> Iterator[Need]:
        if self._plane.map.lacks_a_recipe:
            yield Obstacle("Choose a recipe first")

    def to_start(self, offers: Sequence[Answer]) -> Iterator[Need]:
        """The map may have been edited since a part was begun, or a setting entered."""
        recipe = self._plane.map.recipe
        for part in self.parts_of_others_than(recipe.name) if recipe else ():
            yield Obstacle(
                f"Part {part.id} was begun under recipe {part.recipe}: take it out first"
            )
        for name, setting in self._plane.map.settings.items():
            if wanted := setting.objection(self.settings[name]):
                yield Obstacle(f'Enter the setting "{setting.label}" again: it takes {wanted}')

    def on_start(self) -> None:
        if self._plane.mode.runs_the_program and self._ledger.batches.count.ended:
            self._ledger.batches.begin("the cell was started")
