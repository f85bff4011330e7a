"""Dry cycles. The robot and jaws really move, and the sensors are shown imaginary parts.

The program runs unchanged, on a ledger and a memory that are thrown away afterwards. Only what
a part would have changed is pretended, so jaws that do not move still trap.
"""

from copy import deepcopy

from cellctl.engine.control.alarms import Trouble
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.memory import Store
from cellctl.engine.equipment.robot.stance import Stance
from cellctl.engine.equipment.units import Equipment
from cellctl.model.equipment import Nest
from cellctl.model.signals import Value
from cellctl.model.steps.start import CycleStart, Dry


class DryRun:
    def __init__(
        self,
        plane: Backplane,
        ledger: Ledger,
        memory: Store,
        equipment: Equipment,
        start: CycleStart,
    ) -> None:
        self._plane = plane
        self._image = plane.image
        self._ledger = ledger
        self._memory = memory
        self._equipment = equipment
        self._dry = deepcopy(start.dry)

    def save(self, start: CycleStart) -> None:
        start.dry = deepcopy(self._dry)

    def switch(self, *, on: bool) -> None:
        if dry := self._dry:
            self._ledger.reset((), dry.last_part)
            self._memory.reset(dict(dry.memory))
            self._image.pretend({})
        self._dry = Dry(self._ledger.last_id, dict(self._memory.values)) if on else None

    def monitor(self) -> Trouble:
        """The jaws would take a real part for an imaginary one."""
        trouble = {}
        for name, nest in (
            self._equipment.nests.items() if self._dry and not self._image.stale else ()
        ):
            if not (verdict := nest.vacant().evaluate(self._image.real)).passed:
                trouble[f"dry {name}"] = verdict.cause, verdict.findings[0]
        return trouble

    def follow(self, *, is_idle: bool) -> None:
        """Move the imaginary parts as the robot and jaws have, and put them on the sensors."""
        if (dry := self._dry) is None:
            return
        if not self._image.stale:
            stance, parts = self._equipment.robot.stance(), set(dry.parts)
            self._carry(dry, stance, parts)
            for nest in self._plane.map.nests.values():
                if self._is_left_alone(stance, nest, is_idle=is_idle):
                    if nest.parts_arrive:
                        parts.add(nest.name)
                    elif nest.parts_leave:
                        parts.discard(nest.name)
            dry.parts = sorted(parts)
        shown: dict[str, Value] = {}
        for holder in filter(None, map(self._equipment.holders.get, dry.parts)):
            shown |= holder.as_if_occupied()
        self._image.pretend(shown)

    def _carry(self, dry: Dry, stance: Stance, parts: set[str]) -> None:
        grippers, value = self._plane.map.grippers, self._image.value
        parts -= {name for name, jaws in grippers.items() if value(jaws.close) is False}
        nest, tool = stance.down_in, stance.gripper
        gripping = tool is not None and value(tool.close)
        if nest and tool and gripping and parts & {nest.name, tool.name}:
            parts |= {nest.name, tool.name}
            dry.shared = nest.name
        elif dry.shared:
            if gripping:
                parts.discard(dry.shared)
            dry.shared = None

    def _is_left_alone(self, stance: Stance, nest: Nest, *, is_idle: bool) -> bool:
        """Tell whether a feeder or conveyor may act, without spoiling a proof that is under way."""
        near = self._equipment.robot.is_sent_to(nest.poses)
        busy = self._plane.packml.started and near and not is_idle
        return not (nest.name in self._ledger.in_flux or busy or stance.nest == nest)
