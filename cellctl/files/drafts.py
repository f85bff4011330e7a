"""Writing that leaves the old file or the new one, whenever the power goes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from cellctl.model.errors import InputError

PRIVATE = 0o600


@contextmanager
def draft_of(destination: Path, *, overwrite: bool, private: bool = True) -> Iterator[Path]:
    """Give an empty file. It becomes the destination if the block ends without error."""
    draft = Path(f"{destination.absolute()}.{token_hex(4)}.partial")
    draft.touch(PRIVATE if private else 0o666, exist_ok=False)
    try:
        if private:
            set_private(draft)
        with draft.open("wb") as file:
            yield draft
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(destination)
        else:
            _take_free_name(draft, destination)
        _sync_folder(draft.parent)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes) -> None:
    """Write a file that holds no secret, or raise InputError."""
    with failing_as(f"Cannot write {path}"), draft_of(path, overwrite=True, private=False) as draft:
        draft.write_bytes(data)


@contextmanager
def failing_as(problem: str) -> Iterator[None]:
    """Turn an OSError into an InputError that gives this problem, and then its cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{problem}: {error.strerror}.") from None


def set_private(path: Path) -> None:
    """Give a new file its mode, of which the umask may have taken too much."""
    with suppress(OSError):  # not every file system has modes
        path.chmod(PRIVATE)


def _take_free_name(draft: Path, destination: Path) -> None:
    try:
        destination.hardlink_to(draft)  # unlike a rename, it fails if the name was taken meanwhile
    except OSError:  # which may also mean a file system without links, as on a USB stick
        if os.path.lexists(destination):
            raise name_taken(destination) from None
        draft.rename(destination)


def name_taken(destination: Path) -> InputError:
    return InputError(f"{destination} exists; choose another name, or add --force")


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # some network shares cannot
            handle = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)
