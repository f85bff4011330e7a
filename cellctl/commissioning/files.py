"""Writes the files that commissioning keeps."""

import os
from pathlib import Path

from cellctl.model.errors import InputError


def replace_file(path: Path, data: bytes) -> None:
    """Leave the old file or the new one, whenever the power goes."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
