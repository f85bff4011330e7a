"""From a map's file to a CellMap, without running any of the user's code."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cellctl.config.document.limits import MAX_CHARACTERS
from cellctl.config.document.problems import Report
from cellctl.config.document.tree import read_document
from cellctl.config.sections.root import MapSpec, build_map
from cellctl.config.specs.reader import read_spec
from cellctl.config.specs.spec import Site
from cellctl.files.text import Decoded, clean, decode, read_start
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError, suggest

_MAX_BYTES = 4 * MAX_CHARACTERS  # no encoding takes more for a character
_TOO_LARGE = f"the map is too large: the limit is {MAX_CHARACTERS:,} characters"


def load_map(path: str | Path) -> CellMap:
    """Read a map. Raise MapError with all of its problems, or InputError if it cannot be opened."""
    return parse_map(read_text(Path(path)), Path(path))


def parse_map(text: str, path: Path) -> CellMap:
    """Read a map from its text. `path` names it in messages, and need not exist."""
    report = Report(str(path))
    cellmap = draft_map(text, path, report)
    report.raise_if_any()
    return cellmap


def read_text(path: Path) -> str:
    return read_saved(path)[1].text


def read_saved(path: Path) -> tuple[bytes, Decoded]:
    """Return a map's bytes, and what they say."""
    try:
        data = read_start(path, _MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise Report(str(path)).fatal(1, _TOO_LARGE)
        return data, decode(data)
    except OSError as error:
        raise InputError(f"{path}: cannot read the map: {_why_not(path, error)}") from None
    except UnicodeError:
        message = "this is not text in UTF-8, UTF-16 or Windows-1252; save the map as UTF-8"
        raise Report(str(path)).fatal(1, message) from None


@contextmanager
def _uncollected() -> Iterator[None]:
    """Put off garbage collection, which would walk a large map's growing tree again and again."""
    if not gc.isenabled():  # whoever turned it off, on any thread, turns it on
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_uncollected()
def read_map_spec(text: str, report: Report) -> MapSpec:
    if len(text) > MAX_CHARACTERS:
        raise report.fatal(1, _TOO_LARGE)
    root = read_document(text, report)
    if not root.value or not isinstance(root.value, dict):
        what = "not a map" if root.value else "empty"
        raise report.fatal(1, f'the file is {what}; a map has "version: 1", "cell" and "devices"')
    return read_spec(MapSpec, Site("the map", root, report))


@_uncollected()
def draft_map(text: str, path: Path, report: Report) -> CellMap:
    """Build as much of a map as can be read. It is fit to use only if `report` stays empty."""
    text = clean(text)
    return build_map(read_map_spec(text, report), text, path)


def _why_not(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        # The last pattern finds the `io_map.yaml.txt` that Notepad saves.
        maps = sorted(file.name for kind in ("*.yml", "*.yaml*") for file in path.parent.glob(kind))
        return f"there is no such file{suggest(path.name, maps)}"
    if isinstance(error, IsADirectoryError):
        return "it is a folder; name the map's file"
    return error.strerror or str(error)
