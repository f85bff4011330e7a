"""The fault catalogue: every way that the cell can complain, and what it does about each."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Reaction(StrEnum):
    WARN = "warn"  # tell people, and hinder nothing
    DEFER = "defer"  # hold at the next grip, release or start of a cycle
    HOLD = "hold"  # hold at once; the cycle can be resumed
    STOP = "stop"  # end the cycle; it takes Reset and Start

    @property
    def halts(self) -> bool:
        return self in (Reaction.HOLD, Reaction.STOP)


@dataclass(frozen=True, slots=True)
class Comment:
    user: str
    text: str


class Entry(NamedTuple):
    """One line of the catalogue. `{}` stands for the nest, gripper, device or signal concerned."""

    reaction: Reaction
    message: str
    remedy: str
    by_hand: bool = False  # its remedy handles a part, so gives way to KEEP_OUT at shut jaws
    hands_out: bool = False  # its remedy is KEEP_OUT


KEEP_OUT = "Keep your hands out of the jaws. Acknowledge, then follow the steps under Recovery."
_VENT = "Check the air. Vent it before you touch the {}"


def _by_hand(message: str, fix: str) -> Entry:
    return _hold(message, fix)._replace(by_hand=True)


def _in_the_jaws(message: str) -> Entry:
    return Entry(Reaction.HOLD, message, KEEP_OUT, hands_out=True)


def _hold(message: str, fix: str) -> Entry:
    return Entry(Reaction.HOLD, message, f"{fix}, acknowledge, then resume.")


def _stop(message: str, fix: str) -> Entry:
    return Entry(Reaction.STOP, message, f"{fix}, acknowledge, then reset and start.")


def _warn(message: str, fix: str) -> Entry:
    return Entry(Reaction.WARN, message, f"{fix}.")


# Journals and reports hold these codes, so a code is never renamed or reused.
CATALOGUE = {
    "condition_not_met": _hold("Expected {}", "Put that right"),
    "signal_unknown": _hold("No usable reading from {}", "Check the sensor and its address"),
    "check_error": _hold("The check for {} failed to run", "Call the cell's engineer"),
    "part_missing": _by_hand("Part missing at {}", "Seat a part in the {}"),
    "part_unexpected": _by_hand("Unexpected part at {}", "Clear the {} or check its sensor"),
    "part_not_seated": _by_hand("Part not seated at {}", "Seat the part in the {}"),
    "no_pick": _hold("The part at {} is outside the pickup window", "Put it straight"),
    "part_doubled": _by_hand("Two parts at once in the {}", "Take the extra part out of the {}"),
    "part_tilted": _in_the_jaws("The part lies crooked in the {}"),
    "part_crushed": _in_the_jaws("The {} is pressing too hard"),
    "part_slipped": _in_the_jaws("The part slipped out of the {} and stayed behind"),
    "part_shifted": _in_the_jaws("The part has shifted in the {}"),
    "part_dropped": _in_the_jaws("The {} dropped its part"),
    "part_stuck": _hold("A part is stuck to the open {}", "Take it off and put it in the {place}"),
    "part_unannounced": _hold(
        "A part that the cell did not bring has come to the {}",
        "It may be a reject: find it and take it out of production",
    ),
    "part_not_placed": _by_hand(
        "The part has not stayed in the {}", "Look for it on the tool too, and seat it in the {}"
    ),
    "scene_disturbed": Entry(
        Reaction.HOLD,
        "The cell has been held since it last looked at the parts",
        "They may have been moved. Stop, carry on out of the nest, then start.",
    ),
    "source_not_empty": _by_hand("A part is still at {} after the pick", "Clear the {}"),
    "held_twice": _hold("Both the gripper and the clamp hold the part at {}", "Check the air"),
    "pick_failed": _hold("Could not pick the part at {}", "Check the part and the open jaws"),
    "grip_weak": _in_the_jaws("The {} has a poor hold"),
    "grip_unsteady": _hold(
        "The sensors of the {} do not settle", "Check the sensors and their cables"
    ),
    "jaws_stuck": _hold("The {} does not follow its valve", _VENT),
    "jaws_not_open": Entry(
        Reaction.HOLD,
        "The {} is not open",
        f"{_VENT}, acknowledge, then resume; or stop, and open it from here.",
    ),
    "jaws_not_empty": _in_the_jaws("The {} is not empty"),
    "jaws_not_holding": _in_the_jaws("No part held in the {}"),
    "closed_on_nothing": _in_the_jaws("The {} closed on nothing"),
    "jaws_between": _hold("The {} is neither open nor closed", _VENT),
    "sensor_conflict": _hold("The sensors of the {} disagree", "Check the switches of the {}"),
    "program_fault": _hold("{}", "Put that right"),
    "link_lost": _hold("No contact with {}", "Check the cable and power of {}"),
    "wrong_device": _hold("{} is not the device that the map expects", "Check its address"),
    "map_shifted": _hold("The map's addresses on {} are off by one", "Have the map corrected"),
    "write_unconfirmed": Entry(
        Reaction.HOLD,
        "The command to {} was not confirmed",
        "It is never sent twice. Check the device, acknowledge, then resume or stop.",
    ),
    "output_stuck": _hold(
        "{} does not take its safe value",
        "Find why its device refuses it, or what else writes to it",
    ),
    "output_changed": _hold(
        "An output did not keep its value: {}",
        "See if its device has restarted, clears or rounds it, or what else writes to it. "
        "If it is safe to go on",
    ),
    "second_service": Entry(
        Reaction.HOLD,
        "Another service is running this cell",
        "This one writes nothing meanwhile. End one of the two, then acknowledge.",
    ),
    "journal_restored": Entry(
        Reaction.HOLD,
        "The journal may be a restored copy, and so be behind the cell",
        "Have an engineer check the program's memory and any stack's count. "
        "Acknowledge, then say what condition each part is in.",
    ),
    "count_unknown": Entry(
        Reaction.HOLD,
        "The {} has no count, and may have been renamed",
        "Have an engineer enter its count in the program's memory, then acknowledge.",
    ),
    "robot_silent": _hold("The robot does not answer", "Start the robot's job dispatcher"),
    "robot_slow": _hold("The robot did not reach {} in time", "Check the robot's override"),
    "robot_faulted": _hold("The robot is faulted", "Clear the fault on the pendant"),
    "pendant_on": _hold("The teach pendant is on", "Turn it off"),
    "robot_not_remote": _hold(
        "The robot does not take remote commands", "Put it in AUTO and remote, and out of step"
    ),
    "robot_not_running": _hold("The robot's program is not running", "See what the pendant says"),
    "robot_lost_heartbeat": _hold("The robot lost the heartbeat", "Check the network"),
    "robot_jogged": _hold("The robot has been moved away from {}", "Return it there"),
    "force_ended": _hold("The force on {} has ended", "See what {} reads now"),
    "access_lost": _hold("The robot stands at {} without access", "Give it back"),
    "door_not_open": _hold("The door of the {} is not open", "Check its air and its switches"),
    "door_not_shut": _hold("The door of the {} is not shut", "Check its air and its switches"),
    "door_conflict": _hold("The door of the {} shows both open and shut", "Check its switches"),
    "door_early": _hold(
        "A door switch of the {} came on sooner than the door could have", "Check that switch"
    ),
    "door_unproved": _stop(
        "The door of the {} has not been seen to get where it is",
        "Have the program, or an engineer in Manual mode, work the door both ways",
    ),
    "machine_running": _hold("The {} may be in mid-cycle", "Let it finish, or check its signals"),
    "machine_alarm": _hold("The {} has an alarm", "Clear it at the {}"),
    "machine_program": _hold("The {} has not taken its program number", "Check its mode"),
    "machine_not_started": _hold(
        "The {} was not seen to start, so its part is suspect", "Check its mode and its signals"
    ),
    "machine_overdue": _hold(
        "The {} did not finish in time, so its part is suspect", "See what the {} says"
    ),
    "machine_end_unproved": _hold(
        "The {} was not seen to end its cycle properly, so its part is suspect",
        "See what the {} says, and check its signals",
    ),
    "machine_part_moved": _hold(
        "A part may have left its nest in the {} in mid-cycle",
        "Once the {} stands still, look for it there",
    ),
    "machine_unasked": _hold(
        "The {} ran without being started by the cell, so its part is suspect",
        "See who started it, or check its signals",
    ),
    "tray_out": _hold("The {} is not in its place", "Push it in, or check its switch"),
    "tray_unknown": _hold("Nobody has said what the {} holds", "Look, and say so on the overview"),
    "pockets_empty": _hold(
        "Several pockets in a row of the {} were found empty",
        "Correct its pockets on the overview, or check the gripper",
    ),
    "wrong_pocket": _stop("The robot was sent to the wrong pocket of the {}", "Check its pockets"),
    "no_room": _hold("The {} has no room", "Clear it, or check its sensor"),
    "table_not_in_position": _hold("The {} is not in position", "Check its drive and its switch"),
    "table_unproved": _hold(
        "The {} was not seen to turn properly", "Check its drive and its switch, let it get there"
    ),
    "duplicate_serial": _stop(
        "The serial number {} is on another part too, so this part is suspect",
        "Have the marker or the reader checked",
    ),
    "no_progress": Entry(
        Reaction.HOLD,
        "The program has gone round {} times without moving a part",
        "Call the cell's engineer: the program may lack a call, or a wait for parts.",
    ),
    "interlock_open": _hold("The interlock for {} is not made", "Put that right"),
    "refused": _stop("The cell refused a step of its program: {}", "Call the cell's engineer"),
    "interlock": _stop("The interlock for {} is not made", "Put that right"),
    "robot_refused": _stop("The robot refused the move to {}", "Check that the pose is taught"),
    "grip_margin": _stop(
        "The {} cannot hold the part through its lift", "Call the cell's engineer"
    ),
    "wrong_part": _stop("The {} does not take a part in this condition", "Look at the part"),
    "custody_uncertain": _stop("Cannot tell where {} is", "Find the part and say where it is"),
    "custody_conflict": _stop("The ledger disagrees about the {}", "Say what the {} holds"),
    "program_error": _stop("The program failed: {}", "Call the cell's engineer"),
    "memory_full": _stop("The program's memory is full: {}", "Call the cell's engineer"),
    "journal_failed": Entry(
        Reaction.DEFER,
        "The journal cannot be written",
        "Call the cell's engineer. Once it can be written again, acknowledge, then resume.",
    ),
    "plant_db_down": _warn(
        "The plant database is not being updated", "The cell keeps its history meanwhile. Tell IT"
    ),
    "stop_unfinished": _warn(
        "Outputs of {} were not at their on_stop levels at start-up",
        "They are now. The last service may have been killed, so look at what they drive",
    ),
    "journal_large": _warn("The journal is over its size limit", "Call the cell's engineer"),
    "disk_low": _warn(
        "The journal's disk is nearly full",
        "Have space freed there, or the oldest recordings will be deleted to make room",
    ),
    "jaws_slowing": _warn("The {} is getting slower", "Have its air, seals and guides checked"),
    "sensor_bouncing": _warn("{} bounces more and more", "Have its gap and cable checked"),
}


class Finding(NamedTuple):
    """One signal's part in a fault."""

    signal: str  # empty where the finding is not about a signal
    source: str  # PX101 left nest, plc discrete:0
    expected: str  # ON
    observed: str  # OFF for 2.0 s

    def __str__(self) -> str:
        return f"{self.source}: expected {self.expected}, was {self.observed}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    """One occurrence of a fault, as it was when raised."""

    id: int
    code: str
    reaction: Reaction
    message: str
    remedy: str
    step: str = ""  # unload, approach
    findings: tuple[Finding, ...] = ()
    first_out: bool = False  # no other fault was active before the step that raised it
    detail: str = ""  # for the engineer: a source line or a traceback; replay ignores it

    def __str__(self) -> str:
        title = f"{self.message} ({self.step})" if self.step else self.message
        return "\n  ".join([title, *map(str, self.findings), self.remedy])

    def to_json(self) -> dict[str, Any]:
        findings = [finding._asdict() for finding in self.findings]
        return asdict(self) | {"reaction": str(self.reaction), "findings": findings}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Fault":
        findings = tuple(Finding(**finding) for finding in data["findings"])
        typed: dict[str, Any] = {"reaction": Reaction(data["reaction"]), "findings": findings}
        return cls(**data | typed)
