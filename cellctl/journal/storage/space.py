"""The free space on a journal's disk, and the reserve that is held back for when it is full.

Deleting rows takes space before it frees any, since each change goes through the -wal.
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cellctl.journal.storage.privacy import create_private

RESERVE_BYTES = 24 * 2**20  # half for pruning, and half for a service to start
FLOOR_BYTES = 500 * 10**6
_BLOCK_BYTES = 2**16


class Space(NamedTuple):
    total: int
    free: int
    reserved: int  # what the reserve holds now

    @classmethod
    def around(cls, path: Path) -> "Space":
        usage = shutil.disk_usage(path.parent)
        return cls(usage.total, usage.free, size_of(reserve_of(path)))

    @property
    def full_reserve(self) -> int:
        return min(RESERVE_BYTES, self.total // 4)

    @property
    def spare(self) -> int:
        """What is free once the reserve is full. It may be negative."""
        return self.free + self.reserved - self.full_reserve

    @property
    def floor(self) -> int:
        """Retention prunes young cycles to keep this much spare."""
        return min(FLOOR_BYTES, self.total // 10)

    @property
    def warning_level(self) -> int:
        return 2 * self.floor

    @property
    def affordable_reserve(self) -> int:
        """The service gets the use of one half if it needs it. The other is for pruning alone."""
        available, half = self.free + self.reserved, self.full_reserve // 2
        return min(self.full_reserve, max(available - half, min(available, half)))


def size_of(file: Path) -> int:
    try:
        return file.lstat().st_size
    except FileNotFoundError:
        return 0


def reserve_of(path: Path) -> Path:
    return Path(f"{path}.reserve")


def keep_reserve(path: Path) -> None:
    """Make the reserve as large as the disk can afford."""
    with suppress(OSError):  # something else took the space first, and the next pass tries again
        space = Space.around(path)
        if space.affordable_reserve != space.reserved:
            _resize(path, space.affordable_reserve)


def make_room_to_start(path: Path) -> None:
    with suppress(OSError):  # opening the journal will say what is wrong
        space = Space.around(path)
        if space.affordable_reserve < space.reserved:
            _resize(path, space.affordable_reserve)


def make_room_to_prune(path: Path) -> bool:
    """Give up the whole reserve if the disk is nearly full. Return whether that was done."""
    with suppress(OSError):
        space = Space.around(path)
        if space.reserved and space.free < space.full_reserve:
            _resize(path, 0)
            return True
    return False


def _resize(path: Path, size: int) -> None:
    reserve = reserve_of(path)
    create_private(reserve)
    flags = os.O_WRONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
    with os.fdopen(os.open(reserve, flags), "wb", buffering=0) as file:
        held = os.fstat(file.fileno())
        if held.st_nlink > 1:  # it is some other file too, which must not be cut short
            return
        if sys.platform != "win32" and os.geteuid() == 0:  # or the service could not use it
            owner = path.stat()
            with suppress(OSError):
                os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
        file.truncate(min(size, held.st_size))
        if sys.platform == "linux" and size:
            with suppress(OSError):  # not every file system can, and writing does as well
                os.posix_fallocate(file.fileno(), 0, size)
        file.seek(0, os.SEEK_END)
        while (missing := size - file.tell()) > 0:
            # Random, since zeros take no space on a disk that compresses.
            file.write(os.urandom(min(missing, _BLOCK_BYTES)))
        os.fsync(file.fileno())
