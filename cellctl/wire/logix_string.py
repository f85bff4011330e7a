"""How text lies in a Logix string: a structure of a DINT `LEN` and a SINT array `DATA`."""

import struct
from typing import NamedTuple

from cellctl.wire import text as padded

STRUCTURE = b"\xa0\x02"  # stands for the type of any structure, and is followed by its handle
LEN = struct.Struct("<i")


class LogixString(NamedTuple):
    handle: bytes  # two bytes, by which the controller knows the structure's type
    room: int  # the bytes of DATA, with those that fill its last 32-bit word

    @property
    def code(self) -> bytes:
        """What stands for its type in a read's reply and in a write."""
        return STRUCTURE + self.handle

    @property
    def size(self) -> int:
        return LEN.size + self.room

    def decode(self, data: bytes) -> str:
        """Return the text in the structure's bytes, or raise ValueError."""
        [count] = LEN.unpack_from(data)
        if not 0 <= count <= self.room:
            raise ValueError(f"the string's LEN is {count}, which its DATA cannot hold")
        return data[LEN.size : LEN.size + count].decode("latin-1")

    def encode(self, raw: object) -> bytes:
        """Return the structure's bytes, or raise ValueError rather than cut the text short."""
        data = padded.encode(raw, self.room)
        return LEN.pack(len(str(raw))) + data
