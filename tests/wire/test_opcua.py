import math
from uuid import UUID

import pytest

from cellctl.wire.opcua import Kind, parse, parse_url

GUID = "09087e75-8e5e-499b-954f-f2a9603db28a"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("ns=2;s=Chuck.Clamped", ((2, "Chuck.Clamped"), None, None)),
        ("i=2259", ((0, 2259), None, None)),
        (f"ns=1;g={GUID}", ((1, UUID(GUID)), None, None)),
        ("ns=1;b=AAEC/w==", ((1, b"\x00\x01\x02\xff"), None, None)),
        ("nsu=urn:a%3Bb;s=x;y=1", (("urn:a;b", "x;y=1"), None, None)),
        ('ns=3;s="DB"."Regs"[1]', ((3, '"DB"."Regs"[1]'), None, None)),
        ("ns=2;s=Regs;index=0", ((2, "Regs"), 0, None)),
        ("ns=2;i=7;index=3;bit=15", ((2, 7), 3, 15)),
    ],
)
def test_an_address_is_read_and_spelled_again(text, meaning):
    assert parse(text) == meaning
    assert parse(str(parse(text))) == meaning


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("Chuck.Clamped", "write a node id"),
        ("Regs[1]", "write a node id"),
        ("ns=65536;i=1", "0 to 65535"),
        ("ns=1;i=304[3]", ";index=3"),
        ("ns=1;s=Regs;index=-1", "index= takes a whole number"),
        ("ns=1;g=12", "a GUID"),
        ("ns=1;b=!", "base64"),
        ("DI[3]", "profile: fanuc"),
    ],
)
def test_a_misshapen_address_is_explained(text, says):
    with pytest.raises(ValueError, match=says):
        parse(text)


@pytest.mark.parametrize(
    ("name", "array", "element"),
    [("DI[3]", 301, 2), ("UO[6]", 301, 21005), ("RO[1]", 302, 10000), ("GO[2]", 303, 1001)],
)
def test_a_fanuc_name_is_an_element_of_one_of_its_arrays(name, array, element):
    assert parse(name, "fanuc") == ((1, array), element, None)


def test_a_url_gets_the_default_port():
    assert str(parse_url("opc.tcp://[::1]/a/b")) == "opc.tcp://[::1]:4840/a/b"


@pytest.mark.parametrize(
    ("kind", "raw"),
    [
        (Kind.Byte, 256),
        (Kind.UInt16, -1),
        (Kind.Int16, 32768),
        (Kind.Int32, 1.5),
        (Kind.Int32, True),
        (Kind.Boolean, 1),
        (Kind.Float, 1e39),
        (Kind.Double, math.inf),
    ],
)
def test_a_value_is_never_wrapped_or_cut(kind, raw):
    with pytest.raises(ValueError, match="cannot carry"):
        kind.carry(raw)


def test_a_whole_float_suits_an_integer_node():
    assert repr(Kind.Int16.carry(35.0)) == "35"
