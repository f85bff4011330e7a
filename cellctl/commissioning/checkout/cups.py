"""The cups of a tool, which one valve may move together."""

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Jaws

_MOVED_BY_THE_VALVE = ("opened", "closed", "overtravel", "position")  # with or without a part


def sharers(cellmap: CellMap, jaws: Jaws) -> list[Jaws]:
    """Return all that have an output in common with these jaws, themselves among them."""
    return [each for each in cellmap.jaws.values() if set(each.outputs) & set(jaws.outputs)]


def label_of(cellmap: CellMap, jaws: Jaws, output: str) -> str:
    """Name what an output of these jaws moves: they alone, or their tool."""
    if sum(output in each.outputs for each in cellmap.jaws.values()) == 1:
        return jaws.label
    return next(tool.label for tool in cellmap.tools.values() if jaws in tool.cups)


def moving_along(cellmap: CellMap, jaws: Jaws) -> set[str]:
    """Return the other cups' sensors that must change when this one's valve is worked."""
    others = (each.signals for each in sharers(cellmap, jaws) if each != jaws)
    return {signals[key] for signals in others for key in _MOVED_BY_THE_VALVE if key in signals}
