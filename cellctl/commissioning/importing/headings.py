"""The words of an I/O list: what heads each column, and what stands for a type or a direction."""

import re
import unicodedata
from enum import Enum, auto

from cellctl.model.signals import ValueType


class ColumnRole(Enum):
    ADDRESS = auto()
    NUMBER = auto()  # of the point
    COUNT = auto()  # the number of the point, or just of the row
    NAME = auto()
    TAG = auto()  # a name, or on a Logix controller the address
    COMMENT = auto()
    NOTE = auto()  # a comment only if there is nothing better
    DATA_TYPE = auto()
    KIND = auto()  # DI, BOOL or Input: only the cells tell
    DIRECTION = auto()
    OTHER = auto()


_OWNER = r"(?:(?:io|plc|robot|fanuc|modbus|logix|opc ?ua|signal|point|tag|variable|pendant) ?)*"
_WORDS = {
    ColumnRole.ADDRESS: r"addr|address|adresse|direcci[oó]n|indirizzo|register|node ?id"
    r"|operand|offset",
    ColumnRole.NUMBER: r"num|number|nummer|index|idx|port|point|channel"
    r"|(?:io|signal|point) ?(?:#|no|nr)",
    ColumnRole.COUNT: r"#|no|nr|id",
    ColumnRole.NAME: r"name|symbol|signal|variable|nom|nombre|nome|mnemonic",
    ColumnRole.TAG: r"tag",
    ColumnRole.COMMENT: r"(?:comment|description|label|function)s?|desc|text|meaning|kommentar"
    r"|beschreibung|bezeichnung|commentaire|comentario|descripci[oó]n|descrizione",
    ColumnRole.NOTE: r"notes?|remarks?|bemerkung",
    ColumnRole.DATA_TYPE: r"data ?type|datentyp",
    ColumnRole.KIND: r"type|typ|tipo|kind|area|io",
    ColumnRole.DIRECTION: r"direction|dir|access|rw|inout",
    ColumnRole.OTHER: r"(?:rack|slot|wire|cable|terminal|pin|item|row|line|drawing|page|part)"
    r"(?: ?no| ?#| number)?"
    r"|value|state|status|units?|scale|default|location|device|module|date|rev|checked",
}
_ROLES = {role: re.compile(rf"{_OWNER}(?:{words})(?: ?[0-9])?") for role, words in _WORDS.items()}

# None is a type that a Logix controller states itself, and that a map has no word for.
TYPES: dict[str, ValueType | None] = {
    # A string needs a length, which a list does not give.
    **{str(each): each for each in ValueType if each is not ValueType.STRING},
    **dict.fromkeys(("bit", "boolean"), ValueType.BOOL),
    **dict.fromkeys(("int", "short"), ValueType.INT16),
    **dict.fromkeys(("uint", "word"), ValueType.UINT16),
    **dict.fromkeys(("dint", "long"), ValueType.INT32),
    **dict.fromkeys(("udint", "dword"), ValueType.UINT32),
    **dict.fromkeys(("real", "float"), ValueType.FLOAT32),
    **dict.fromkeys(("sint", "usint", "lint", "ulint", "lreal")),
}
IS_OUTPUT = {
    **dict.fromkeys(("i", "in", "input", "r", "ro", "read", "read only", "read-only"), False),
    **dict.fromkeys(("o", "out", "output", "w", "rw", "r/w", "write", "read/write"), True),
}
STATES = ("on", "off", "true", "false", "yes", "no", "x")


def keyword(text: str) -> str:
    """Return a cell as the tables above spell it."""
    return unicodedata.normalize("NFKC", text).lower().removesuffix(".")


def role(text: str) -> ColumnRole | None:
    if len(text) > 60:
        return None
    plain = re.sub(r"\(.*\)|[./:*]", "", keyword(text)).replace("_", " ").replace("-", " ")
    plain = " ".join(plain.split())
    if plain in ("tag name", "tagname"):
        return ColumnRole.TAG
    return next((role for role, words in _ROLES.items() if words.fullmatch(plain)), None)
