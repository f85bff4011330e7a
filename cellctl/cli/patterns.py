"""Chooses signals by the names or patterns on a command line."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from cellctl.model.errors import InputError, suggest


def matching(patterns: Sequence[str], names: Collection[str], noun: str) -> list[str]:
    """Return the names that any pattern fits, in their own order. Each pattern must fit one."""
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise InputError(f'The map has no {noun} "{pattern}"{suggest(pattern, names)}')
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]
