"""Logix strings, with requests and replies worked out by hand."""

import pytest

from cellctl.model.steps.frames import Outcome
from tests.drivers.scripted_cip import Target, point, spelled, talking_to

OK = "cc000000 "
READ = "4c 02 91014400 0100"
READ_LEN = "4c 05 91014400 91034c454e00 0100"
READ_DATA = "4c 06 91014400 910444415441 28%02x 0100"
HEAD = OK + "a002 3412 "  # a structure, whose handle is 0x1234


def string_of_6(contents):
    """Its DATA has six characters, and two bytes fill the word."""
    members = {READ_DATA % n: OK + "c200 00" for n in range(6)}
    return Target({READ: HEAD + contents, READ_LEN: OK + "c400 03000000", **members})


async def test_len_ends_the_text_and_a_write_is_the_whole_structure():
    target = string_of_6("03000000 413120 585858 0000")
    async with talking_to(target, point("D", "string", length=6)) as client:
        assert await client.fresh() == {"x": "A1 "}
        assert await client.write(x="B2") == [Outcome.DONE]
    assert target.writes == [spelled("4d 02 91014400 a002 3412 0100 02000000 4232 000000000000")]


@pytest.mark.parametrize(
    ("target", "length", "says"),
    [
        (string_of_6("ffffffff 4131375858580000"), 6, "LEN is -1"),
        (string_of_6("09000000 4131375858580000"), 6, "LEN is 9"),
        (string_of_6("05000000 4131375858580000"), 4, "has 5 characters"),
        (string_of_6("01000000 e931375858580000"), 6, "is not ASCII"),
        (string_of_6("03000000 4131375858580000"), 7, "no SINT DATA[6]"),
    ],
)
async def test_unfit_text_is_bad(target, length, says):
    async with talking_to(target, point("D", "string", length=length)) as client:
        assert await client.fresh() == {"x": None}
        assert says in client.readings["x"].problem


@pytest.mark.parametrize(
    ("target", "says"),
    [
        (Target({READ: HEAD + "03000000 41313700"}), "no DINT LEN"),
        (string_of_6("03000000 4131375858580000 07000000"), "no SINT DATA[8]"),
        (Target({READ: OK + "c400 03000000"}), "DINT, but the map says string"),
    ],
)
async def test_a_tag_that_is_no_string_is_never_written(target, says):
    async with talking_to(target, point("D", "string", length=4)) as client:
        assert await client.write(x="B2") == [Outcome.REJECTED]
        assert says in client.readings["x"].problem
    assert target.writes == []


async def test_bundles_leave_room_for_the_answers_on_a_small_connection():
    target, names = Target(), "ABCDEFGH"
    target.opens[0x5B] = "db000800"  # so that the connection has 500 bytes
    for name in names:
        path = f"9101{ord(name):x}00"
        target.put(f"4c 02 {path} 0100", OK + f"a002 ce0f 01000000 {ord(name):x}" + "00" * 83)
        target.put(f"4c 05 {path} 91034c454e00 0100", OK + "c400 01000000")
        target.put(f"4c 06 {path} 910444415441 2850 0100", OK + "c200 00")
    signals = [point(name, "string", name, length=8) for name in names]
    async with talking_to(target, *signals) as client:
        assert await client.fresh() == {name: name for name in names}
    assert 300 < max(len(target.answer(message)) for message in target.messages) <= 498
