"""How text lies in a fixed run of bytes, one character to each."""

from cellctl.model.signals import Padding


def decode(data: bytes | bytearray) -> str:
    """Return all but the padding. `Signal.usable` then judges whether that is valid text."""
    return data.rstrip(b"\0 ").decode("latin-1")


def encode(raw: object, size: int, padding: Padding | None = None) -> bytes:
    """Return exactly `size` bytes, or raise ValueError rather than cut the text short."""
    if not isinstance(raw, str) or len(raw) > size:
        raise ValueError(f"a string of {size} bytes cannot carry {raw!r}")
    return raw.encode("latin-1").ljust(size, b" " if padding == "space" else b"\0")
