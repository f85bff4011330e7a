"""Files as editors save them, Notepad included."""

import codecs
from pathlib import Path

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_at_most(path: Path, limit: int) -> bytes | None:
    """Return a file's bytes, or None if it has more. Its stated size is no help for a pipe."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    return data if len(data) <= limit else None


def decode(data: bytes, legacy: str = "cp1252") -> str:
    """Return the text of a file, in `legacy` if it is not Unicode. Raise UnicodeDecodeError."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return clean(data.decode(encoding))
    # In UTF-16, each ASCII character has a zero byte on one side.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 8:
        return clean(data.decode("utf-16-be" if even > odd else "utf-16-le"))
    try:
        return clean(data.decode("utf-8"))
    except UnicodeDecodeError:
        return clean(data.decode(legacy))


def clean(text: str) -> str:
    """Drop the byte order mark and make every line end a line feed."""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def failed_line(error: UnicodeDecodeError) -> int:
    return error.object.count(b"\n", 0, error.start) + 1
