"""Finds out which recipe's part is at hand, where that makes a difference to a check."""

from collections.abc import Callable
from typing import TypeVar

from cellctl.commissioning.checkout.dialogue import Engineer
from cellctl.model.cellmap import CellMap

_T = TypeVar("_T")


def for_the_part(
    engineer: Engineer, cellmap: CellMap, find: Callable[[CellMap], _T], question: str
) -> tuple[_T, str]:
    """Return some equipment as it is for that part, and the recipe if it had to be asked for."""
    fitted = {name: find(cellmap.under(name)) for name in cellmap.recipes}
    first = next(iter(fitted.values()), find(cellmap))
    if all(each == first for each in fitted.values()):
        return first, ""
    recipe = engineer.name(question, list(fitted))
    return fitted[recipe], recipe
