"""Stands in on a bench for the journal, which knows every serial number that a part has had."""

from cellctl.model.parts.part import Change, Duplicate
from cellctl.model.steps.events import Event


class Serials:
    def __init__(self) -> None:
        self._first: dict[str, int] = {}
        self._told: set[int] = set()
        self._untold: list[Duplicate] = []

    def follow(self, event: Event) -> None:
        if event.data.get("change") == Change.RECORDED and (serial := event.data.get("serial")):
            part = event.data["id"]
            if (first := self._first.setdefault(serial, part)) != part and part not in self._told:
                self._told.add(part)
                self._untold.append(Duplicate(part, serial, first))

    def take(self) -> list[Duplicate]:
        untold, self._untold = self._untold, []
        return untold
