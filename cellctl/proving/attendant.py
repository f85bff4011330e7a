"""The person who looks after a simulated cell's trays, and sets it up for each recipe.

They go by what the HMI shows, as a real one does, and so follow what the engine keeps.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from cellctl.model.cellmap import CellMap
from cellctl.model.commands import LoadTray, SetPocket
from cellctl.model.kept import RECIPE, PocketState, TrayLoad, tray_key
from cellctl.model.steps.events import Event, Kind
from cellctl.sim import World

USER = "attendant"
PATIENCE_MS = 3000  # before they come, and before they try again


class Attendant:
    def __init__(
        self, cellmap: CellMap, world: World, send: Callable[[str, str, dict[str, Any]], object]
    ) -> None:
        """`send` gives the engine a command's name, its user and its arguments."""
        self._map = cellmap
        self._world = world
        self._send = send
        self._trays = {tray_key(name): name for name in world.drawers}
        self._coming: dict[str, Callable[[], None]] = {}  # by tray: what calls the swap off
        self._shown: dict[str, TrayLoad] = {}
        self._call_off: Callable[[], None] = lambda: None  # the making of room

    def follow(self, events: Iterable[Event]) -> None:
        for _, kind, data in events:
            if kind is Kind.KEPT:
                self.take_up({data["key"]: data["value"]})
            elif kind is Kind.STATE and self._trays:
                self._call_off()
                if data.get("cause") == "blocked":
                    self._call_off = self._world.later(PATIENCE_MS, self._make_room)

    def take_up(self, kept: Mapping[str, Any]) -> None:
        if kept.get(RECIPE) in self._map.recipes:
            self._world.change_over(kept[RECIPE])
        for key in kept.keys() & self._trays.keys():
            name = self._trays[key]
            self._shown[name] = TrayLoad(**kept[key])
            is_spent = self._shown[name].spent
            if is_spent and name not in self._coming:
                self._come_to(name)
            elif not is_spent and name in self._coming:
                self._coming.pop(name)()

    def _make_room(self) -> None:
        """Take a blank out, if a part in hand has no pocket to go back to."""
        nests, world = self._map.nests, self._world
        self._call_off = world.later(PATIENCE_MS, self._make_room)
        both_ways = {name for name, nest in nests.items() if nest.parts_arrive and nest.parts_leave}
        loads = {name: load for name, load in self._shown.items() if name in both_ways}
        if any(PocketState.EMPTY in load.states for load in loads.values()):
            return
        for name, load in loads.items():
            tray, drawer = world.mechanics.trays[name], world.drawers[name]
            is_kept_away = world.mechanics.nests[name].flow_stopped or drawer.has_the_robot
            if "raw" in tray.pockets and not (load.question or drawer.is_out or is_kept_away):
                index = tray.pockets.index("raw")
                tray.pockets[index] = "empty"
                said = {"place": name, "pocket": index + 1, "state": "empty"}
                self._send(SetPocket.name, USER, said)
                return

    def _come_to(self, tray: str) -> None:
        self._coming[tray] = self._world.later(PATIENCE_MS, partial(self._swap, tray))

    def _swap(self, tray: str) -> None:
        world, drawer = self._world, self._world.drawers[tray]
        is_wanted = not (world.mechanics.nests[tray].flow_stopped or drawer.has_the_robot)
        self._come_to(tray)
        if is_wanted and world.swap(tray) and (not drawer.spec.swap or drawer.spec.swap.confirm):
            wait_ms = self._map.sim.swap_ms + 500 if drawer.spec.swap else 0
            self._coming[tray]()
            self._coming[tray] = world.later(wait_ms, partial(self._confirm, tray))

    def _confirm(self, tray: str) -> None:
        if self._world.drawers[tray].is_out:
            self._coming[tray] = self._world.later(PATIENCE_MS, partial(self._confirm, tray))
        else:
            self._come_to(tray)
            self._send(LoadTray.name, USER, {"place": tray})


def leave_as_kept(world: World, cellmap: CellMap, kept: Mapping[str, Any]) -> None:
    """Give a new world the recipe and the trays that an earlier run left."""
    if kept.get(RECIPE) in cellmap.recipes:
        world.change_over(kept[RECIPE])
    truth = {
        PocketState.RAW: "raw",
        PocketState.FINISHED: "finished",
        PocketState.SUSPECT: "finished",
    }
    for name, tray in world.mechanics.trays.items():
        states = TrayLoad(**kept.get(tray_key(name), {})).states
        if len(states) == len(tray.pockets) and set(states) != {PocketState.UNKNOWN}:
            tray.load([truth.get(state, "empty") for state in states])
