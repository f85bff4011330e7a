"""Adds entries to a map by inserting text, so that every byte already there stays."""

import codecs
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events

from cellctl.commissioning.importing.entries import SECTIONS, Entry
from cellctl.commissioning.importing.target import Target
from cellctl.config import MapError, parse_map
from cellctl.config.document.problems import Report
from cellctl.config.loader import read_map_spec, read_saved
from cellctl.config.sections.root import build_wiring
from cellctl.files.drafts import draft_of, failing_as
from cellctl.files.text import clean, decode
from cellctl.model.cellmap import CellMap
from cellctl.model.errors import InputError, suggest


class MapFile:
    """A map that may still name signals which only the import will bring."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._data, self._saved = read_saved(path)
        self._text = clean(self._saved.text)
        self._report = Report(str(path))
        self._wiring = build_wiring(read_map_spec(self._text, self._report))

    def target(self, device: str) -> Target:
        self._report.raise_if_any()
        if device not in (devices := self._wiring.devices.found):
            raise InputError(f'{self.path} has no device "{device}"{suggest(device, devices)}')
        return Target.in_map(device, self._wiring)

    def merged(self, entries: list[Entry]) -> tuple[bytes, CellMap]:
        """Return the file with the entries in it, and the map that it then is."""
        text, codec = self._saved
        if codec in ("utf_16", "utf_32"):  # which would be written in this computer's byte order
            codec += "_le" if self._data.startswith(codecs.BOM_UTF16_LE) else "_be"
        mark = self._data.removesuffix(text.encode(codec))
        line_end = next(iter(re.findall(r"\r\n|\r|\n", text)), "\n")
        for section in SECTIONS:
            if lines := [entry.yaml() for entry in entries if entry.section == section]:
                plain = clean(text)
                index, addition = _insertion(plain, section, lines, self.path)
                at = _index_as_saved(text, plain, index)
                text = text[:at] + addition.replace("\n", line_end) + text[at:]
        data = mark + text.encode(codec, "backslashreplace")
        try:
            cellmap = parse_map(decode(data).text, self.path)
        except MapError as error:
            parse_map(self._text, self.path)  # its own problems come first, at their own lines
            problems = "\n".join(f"  {problem.message}" for problem in error.problems[:10])
            raise InputError(
                f"{self.path} was left alone, since the import would make it invalid:\n{problems}"
            ) from None
        # A section that came through `<<` would be hidden by a new one of the same name.
        if {*self._wiring.inputs.found, *self._wiring.outputs.found} - cellmap.signals.keys():
            raise InputError(f"{self.path} was left alone: write its inputs and outputs without <<")
        return data, cellmap

    def replace(self, data: bytes) -> None:
        real = self.path.resolve()  # a link stays a link
        with failing_as(f"Cannot write {self.path}"):
            if not os.access(real, os.W_OK):
                raise InputError(f"{self.path} is read-only; nothing was written")
            with draft_of(real, overwrite=True) as draft:
                draft.write_bytes(data)
                shutil.copymode(real, draft)
                if real.read_bytes() != self._data:
                    raise InputError(f"{self.path} was changed meanwhile; nothing was written")


def _index_as_saved(saved: str, plain: str, index: int) -> int:
    line = plain.count("\n", 0, index)
    starts = [len(saved) - len(saved.lstrip("\ufeff"))]
    starts += [end.end() for end in re.finditer(r"\r\n|\r|\n", saved)]
    return starts[line] + index - (plain.rfind("\n", 0, index) + 1)


class _Node(NamedTuple):
    opening: Any  # its first event
    end: int  # the index after its last character
    children: "list[_Node]"  # of a mapping, keys and values in turn


def _node(opening: Any, stream: Iterator[Any]) -> _Node:
    if not isinstance(opening, events.CollectionStartEvent):
        return _Node(opening, opening.end_mark.index, [])
    children = []
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        children.append(_node(event, stream))
    # A block's closing event lies at whatever follows it, beyond any comments.
    return _Node(opening, event.end_mark.index if opening.flow_style else _end(children), children)


def _end(nodes: list[_Node]) -> int:
    written = [node for node in nodes if not _is_blank(node)]
    return written[-1].end


def _is_blank(node: _Node) -> bool:
    event = node.opening
    return isinstance(event, events.ScalarEvent) and not (event.value or event.style)


def _insertion(text: str, section: str, lines: list[str], path: Path) -> tuple[int, str]:
    """Return where to insert what, so that `lines` become entries of a section."""
    stream = iter(YAML(typ="safe", pure=True).parse(text))
    root = _node(next(e for e in stream if isinstance(e, events.MappingStartEvent)), stream)
    margin = " " * root.children[0].opening.start_mark.column
    pairs = zip(root.children[::2], root.children[1::2], strict=True)
    key, value = next(
        (pair for pair in pairs if getattr(pair[0].opening, "value", "") == section), (None, None)
    )
    flowing = "".join(f"\n{margin}  {line}," for line in lines) + f"\n{margin}  "
    if key is None or value is None:
        if root.opening.flow_style:
            return root.opening.end_mark.index, f"\n{margin}{section}: {{{flowing}}},"
        block = "".join(f"\n{margin}  {line}" for line in lines)
        return _line_end(text, root.end), f"\n\n{margin}{section}:{block}"
    if isinstance(value.opening, events.MappingStartEvent):
        if value.opening.flow_style:
            return value.opening.end_mark.index, flowing
        indent = " " * value.children[0].opening.start_mark.column
        return _line_end(text, value.end), "".join(f"\n{indent}{line}" for line in lines)
    if _is_blank(value) and not root.opening.flow_style:
        return _line_end(text, key.end), "".join(f"\n{margin}  {line}" for line in lines)
    raise InputError(
        f"{path}:{key.opening.start_mark.line + 1}: nothing can be added to {section} as it is "
        f'written; make it "{section}: {{}}"'
    )


def _line_end(text: str, end: int) -> int:
    """Return the end of the line that has the character before `end`."""
    index = text.find("\n", end - 1)
    return len(text) if index < 0 else index
