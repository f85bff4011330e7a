"""A place for one part: a nest, a gripper, or where the robot is working at a pile or tray."""

from cellctl.checks import Check
from cellctl.engine.custody.ledger import Ledger
from cellctl.model.checks.verdicts import Cause, Verdict
from cellctl.model.parts.part import Part
from cellctl.model.status import PlaceStatus

# What stands for a slot's sensors if it has none. A proof then rests on the other slot's alone.
UNSENSED = Check("", (), lambda _: Verdict(True, (), Cause("condition_not_met", "")))


class Slot:
    """All that custody knows of equipment. Its name is what the ledger calls a part's owner."""

    name: str
    label: str
    is_sensed = True  # or else only a camera or a person can tell what is here
    is_carried = False  # by the robot
    sensors: frozenset[str] = frozenset()
    parts_arrive = False  # a feeder or a person puts parts here
    parts_leave = False  # a conveyor or a person takes them away
    occupied = UNSENSED  # the proof that a part is here
    seated = UNSENSED  # the proof that it also lies correctly
    _ledger: Ledger

    @property
    def part(self) -> Part | None:
        return self._ledger.at(self.name)

    def vacant(self) -> Check:
        """Return the proof that no part is here."""
        return UNSENSED

    def agreement(self) -> Check:
        """Return the proof that the slot is as the ledger says."""
        return self.seated if self.part else self.vacant()

    def agreement_after_a_hold(self) -> Check | None:
        """Return the same for a cycle in progress, or None if nothing can be proved just now."""
        return self.agreement()

    def slots_in_view(self) -> list[str]:
        """Name the other slots whose part this one's sensors may be seeing."""
        return []

    def can_have_a_part(self) -> bool:
        """Tell whether anybody could rightly say that a part lies here now."""
        return True

    def may_be_refilled(self) -> bool:
        """Tell whether a part that is seen here may be a new one."""
        return False

    def describe(self, part: Part | None) -> PlaceStatus:
        """Describe it for the overview as its sensors show it, with no question for anyone."""
        raise NotImplementedError
