"""Turns the text of an argument into a value, or says what it should have been."""

from argparse import ArgumentTypeError
from contextlib import suppress
from pathlib import Path

CYCLE_HELP = "a cycle's number, or an exported file"


def size(text: str) -> float:
    with suppress(ValueError):
        if 1e-6 <= float(text) <= 1e6:
            return float(text)
    raise ArgumentTypeError(f'"{text}" is not a number from 0.000001 to 1000000, such as 0.5')


def offset(text: str) -> float:
    with suppress(ValueError):
        if abs(number := float(text)) < 1e6:
            return number
    raise ArgumentTypeError(f'"{text}" is not a number of mm')


def days(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 36_500:
            return float(text)
    raise ArgumentTypeError(f'"{text}" is not a number of days from 0 to 36500')


def megabytes(text: str) -> int:
    if (asked := count(text)) < 10:
        raise ArgumentTypeError(f"a journal needs at least 10 MB, not {asked}")
    return asked


def seconds(text: str) -> int:
    return _whole(text, 0)


def cycle(text: str) -> int | Path:
    names_a_file = Path(text).suffix[1:].isalpha() or Path(text).is_file()
    return Path(text) if names_a_file and not text.isdigit() else count(text)


def count(text: str) -> int:
    return _whole(text, 1)


def _whole(text: str, least: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 16 and int(text) >= least):
        raise ArgumentTypeError(f'"{text}" is not a whole number from {least} up')
    return int(text)
