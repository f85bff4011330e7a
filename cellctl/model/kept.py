"""What the engine remembers across restarts besides its parts, as JSON values under these keys.

Journals store them, so a key or a field is never renamed. A new field needs a default.
"""

from enum import StrEnum
from typing import NamedTuple

RECIPE = "recipe"  # the name of the running one
BATCH = "batch"  # a BatchCount


def setting_key(name: str) -> str:
    return f"setting:{name}"


def tray_key(name: str) -> str:
    """Return the key of a TrayLoad."""
    return f"tray:{name}"


def indexer_key(name: str) -> str:
    """Return the key of whether a turn has been asked for, and its end is not known."""
    return f"indexer:{name}"


class BatchCount(NamedTuple):
    number: int = 1
    good: int = 0  # parts that have been put down where they leave the cell
    ended: bool = False  # so the next Start begins another


class PocketState(StrEnum):
    RAW = "raw"
    EMPTY = "empty"
    FINISHED = "finished"  # the robot has put a part there, which it never picks again
    SUSPECT = "suspect"
    SKIPPED = "skipped"  # the gripper found nothing, which a missed grip would too
    UNKNOWN = "unknown"


POCKET_LETTERS = dict(zip(PocketState, "r.fs-?", strict=True))
_POCKET_STATES = {letter: state for state, letter in POCKET_LETTERS.items()}


class TrayLoad(NamedTuple):
    pockets: str = ""  # one of POCKET_LETTERS for each
    layout: str = ""  # the recipe and the grid that this was said of
    question: str = ""  # why a person may have changed it unseen
    spent: bool = False  # the robot has nothing more to do there, so it should be swapped
    pocket: int = 0  # the one that a part is being taken from or put into, counted from 1
    part: int = 0
    is_put: bool = False
    misses: int = 0  # pockets in a row that were found empty

    @property
    def states(self) -> list[PocketState]:
        return [_POCKET_STATES[letter] for letter in self.pockets]
