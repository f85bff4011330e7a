"""Errors that are the user's to fix, and so are shown without a traceback."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

_T = TypeVar("_T")


class InputError(Exception):
    """A file, argument, port or device that cannot be used. The message names the cause."""


class ProgramError(Exception):
    """A program asked the cell for something that it must not or cannot do."""

    code = "program_error"  # of the fault that it becomes


class MemoryFullError(ProgramError):
    code = "memory_full"


class RefusedError(ProgramError):
    """What was asked for could do harm as the cell stands, and no wait would change that."""

    code = "refused"


def suggest(name: str, known: Iterable[str]) -> str:
    """Return the tail of a message about an unknown name: the nearest one, or the choices."""
    choices = {choice.lower(): choice for choice in known}
    if close := get_close_matches(name.lower(), choices, n=1):
        return f'; did you mean "{choices[close[0]]}"?'
    if 0 < len(choices) <= 8:
        return "; choose from " + ", ".join(choices.values())
    return ""


def look_up(kind: str, name: str, table: Mapping[str, _T]) -> _T:
    """Return `table[name]`, or raise a ProgramError that suggests a name."""
    try:
        return table[name]
    except KeyError:
        raise ProgramError(f'the map has no {kind} "{name}"{suggest(str(name), table)}') from None
