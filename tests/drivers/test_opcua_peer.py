"""The OPC UA driver against node-opcua: what the contract suite, being for all, cannot ask."""

import asyncio
import logging
import os

import pytest
from structlog.testing import capture_logs

from cellctl.drivers.links import driver_factory
from cellctl.drivers.opcua import session
from cellctl.model.errors import InputError
from cellctl.model.steps.frames import Outcome
from tests.contract.proxy import Proxy
from tests.contract.rig import Client, linked
from tests.drivers.opcua_support import by_hand, opcua_map
from tests.drivers.support import PATIENCE_S, running, until
from tests.peers.opcua.certificates import make_certificate
from tests.peers.opcua.peer import CELL, PASSWORD, USER, NodeOpcUa

DONE, REJECTED = Outcome.DONE, Outcome.REJECTED
LOGIN = {"user": USER, "password_env": "PEER_PASSWORD"}
ONE = {"n": f"{CELL};s=Int16"}


@pytest.fixture(scope="module")
def peer():
    if not NodeOpcUa.is_installed():
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("node-opcua is not installed; run `make peers`")
    with NodeOpcUa() as peer:
        make_certificate(peer.folder, "client", "urn:test:cellctl")
        make_certificate(peer.folder, "other", "urn:peer")
        yield peer


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("PEER_PASSWORD", PASSWORD)


@pytest.fixture
async def proxy(peer):
    proxy = Proxy(peer.port, late_s=0)
    await proxy.listen()
    yield proxy
    await proxy.close()


def named(*names):
    return {name: f"{CELL};s={name}" for name in names}


def secured(peer, security="sign_and_encrypt", pinned="server"):
    files = {"server_certificate": f"{pinned}.pem"}
    if security != "none":
        files |= {"certificate": "client.pem", "private_key": "client.key"}
    return {"security": security} | {key: str(peer.folder / name) for key, name in files.items()}


async def refusal(cellmap):
    async with running(cellmap, Client()) as (_, client):
        await until(lambda: client.downs or client.reads)
    assert client.reads == []
    return client.downs[0][1]


async def test_untyped_signals_are_read_and_written_as_their_nodes_own_types(peer):
    values = {"OutBit0": True, "Byte": 255, "OutInt16": -2, "Int64": 2**40, "Double": 0.1}
    async with linked(opcua_map(named(*values), peer.port)) as client:
        assert await client.write(**values) == [DONE] * 5
        assert repr(await client.fresh()) == repr(values)
        assert await client.write(Byte=256, OutBit0=1, OutInt16=True) == [REJECTED] * 3
    assert (peer.get("out_int16"), peer.ask("get Byte")) == (-2, 255)
    assert peer.ask("fact stamped") == 0


async def test_numeric_guid_and_opaque_identifiers_are_found(peer):
    ids = {"i": "70000", "g": "09087E75-8E5E-499B-954F-F2A9603DB28A", "b": "AAEC/w=="}
    for number, letter in enumerate(ids, 1):
        peer.ask(f"set {letter} {number}")
    inputs = {letter: f"ns=2;{letter}={text}" for letter, text in ids.items()}
    async with linked(opcua_map(inputs, peer.port)) as client:
        assert client.values == {"i": 1, "g": 2, "b": 3}


@pytest.mark.parametrize("subscribe", [True, False])
@pytest.mark.parametrize("status", ["BadSensorFailure", "UncertainLastUsableValue"])
async def test_a_failed_sensor_is_bad_whatever_value_comes_with_it(peer, status, subscribe):
    peer.set("bit_0", True)
    async with linked(opcua_map(named("Bit0"), peer.port, subscribe=subscribe)) as client:
        peer.ask(f"status Bit0 {status}")
        await client.sees({"Bit0": None})
        assert status in client.readings["Bit0"].problem
        peer.ask("status Bit0 Good")
        await client.sees({"Bit0": True})


async def test_each_unusable_signal_is_bad_alone_and_says_why(peer):
    peer.ask("set Registers#11 7")
    spoilt = {
        "text": (f"{CELL};s=String", "give the signal type: string"),
        "typed": ((f"{CELL};s=Int32", {"type": "int16"}), "Int32, but the map says int16"),
        "inverted": ((f"{CELL};s=Int32", {"invert": True}), "treats it as a bool"),
        "scaled": ((f"{CELL};s=Bit1", {"scale": 2}), "treats it as a number"),
        "whole": (f"{CELL};s=Registers", "is an array"),
        "beyond": (f"{CELL};s=Registers;index=12", "12|BadIndexRange"),
        "scalar": (f"{CELL};s=Int16;index=0", "not an array|BadIndexRange"),
        "high_bit": (f"{CELL};s=Word;bit=16", "no bit 16"),
        "elsewhere": ("nsu=urn:nowhere;s=Int16", "no namespace urn:nowhere"),
    }
    inputs = {name: at for name, (at, _) in spoilt.items()} | {"ok": f"{CELL};s=Registers;index=11"}
    async with linked(opcua_map(inputs, peer.port)) as client:
        assert client.values == dict.fromkeys(spoilt) | {"ok": 7}
        for name, (_, says) in spoilt.items():
            problem = client.readings[name].problem
            assert any(part in problem for part in says.split("|")), problem
        for name in ("text", "typed", "whole", "scalar", "elsewhere"):
            assert await client.write(**{name: 1}) == [REJECTED], name


async def test_a_node_that_appears_later_is_found(peer):
    async with linked(opcua_map(named("Later"), peer.port)) as client:
        assert "no such node" in client.readings["Later"].problem
        peer.ask("add Later")
        await client.sees({"Later": 0})
        assert await client.write(Later=3) == [DONE]


async def test_a_write_that_the_server_refuses_is_rejected(peer):
    async with linked(opcua_map(named("Locked"), peer.port)) as client:
        assert await client.write(Locked=1) == [REJECTED]


async def test_requests_keep_within_the_servers_limits(peer):
    names = ("OutInt16", "OutInt32", "OutFloat", "OutWord", "Double")
    peer.ask("limit 2")
    try:
        async with linked(opcua_map(named(*names), peer.port)) as client:
            assert await client.write(**dict.fromkeys(names, 4)) == [DONE] * 5
            assert await client.fresh() == dict.fromkeys(names, 4)
    finally:
        peer.ask("limit 0")
    assert client.downs == []


async def test_a_resting_subscription_spares_the_reads(peer):
    async with by_hand(opcua_map(ONE, peer.port)) as scans, asyncio.timeout(PATIENCE_S):
        spared = 0
        while spared < 30:
            await asyncio.sleep(0.01)
            await scans.scan()
            spared = 0 if scans.requests else spared + 1


async def test_a_fanuc_is_read_in_ranges_one_node_a_request_and_r_is_signed(peer):
    for key, value in {"301#2": "true", "304#4": 0xFFFE, "303#1001": 0xFFFE}.items():
        peer.ask(f"set Table{key} {value}")
    inputs = {"di3": "DI[3]", "di9": "DI[9]", "go": "GO[2]", "ro": "RO[1]", "r5": "R[5]"}
    cellmap = opcua_map(inputs | {"r7": "R[7]"}, peer.port, profile="fanuc")
    async with by_hand(cellmap) as scans:
        values = await scans.scan()
        assert (scans.requests, peer.ask("fact ranges")) == (4, ["304 4:6"])
    assert values == {"di3": True, "di9": False, "go": 65534, "ro": False, "r5": -2, "r7": 0}
    async with linked(cellmap) as client:
        assert await client.write(r7=-32768, ro=True, r5=32768) == [DONE, DONE, REJECTED]
    assert [peer.ask(f"get Table304#{n}") for n in (4, 5, 6)] == [0xFFFE, 0, 0x8000]
    assert peer.ask("get Table302#10000") is True


async def test_closing_ends_the_session_and_a_lost_one_is_short(peer):
    before = peer.ask("fact sessions")
    async with by_hand(opcua_map(ONE, peer.port)):
        assert peer.ask("fact timeout") == 10_000
    assert peer.ask("fact sessions") <= before


@pytest.mark.parametrize(
    ("security", "policy"),
    [
        ("sign", "Basic256Sha256"),
        ("sign_and_encrypt", "Basic256Sha256"),
        ("sign_and_encrypt", "Aes128_Sha256_RsaOaep"),
        ("sign_and_encrypt", "Aes256_Sha256_RsaPss"),
        ("none", None),
    ],
)
async def test_a_pinned_server_takes_a_login_that_the_wire_does_not_show(
    peer, proxy, security, policy
):
    keys = secured(peer, security) | LOGIN | ({"policy": policy} if policy else {})
    async with linked(opcua_map(named("OutInt32"), proxy.port, **keys)) as client:
        assert await client.write(OutInt32=proxy.port) == [DONE]
    assert peer.get("out_int32") == proxy.port
    sent = b"".join(proxy.requests)
    assert PASSWORD.encode() not in sent
    assert (b"OutInt32" in sent) == (security != "sign_and_encrypt")


@pytest.mark.parametrize("security", ["none", "sign", "sign_and_encrypt"])
async def test_another_certificate_is_refused_before_any_login(peer, security):
    logins = peer.ask("fact logins")
    keys = secured(peer, security, pinned="other") | LOGIN
    assert "server_certificate" in await refusal(opcua_map(ONE, peer.port, **keys))
    assert peer.ask("fact logins") == logins


async def test_a_wrong_password_is_reported_and_shown_nowhere(peer, tmp_path, caplog):
    (tmp_path / "password").write_text("wrong-0815\r\n")
    keys = secured(peer) | {"user": USER, "password_file": str(tmp_path / "password")}
    cellmap = opcua_map(ONE, peer.port, **keys)
    with caplog.at_level(logging.DEBUG), capture_logs() as logs:
        reason = await refusal(cellmap)
    assert "refused the login" in reason
    factory = driver_factory(cellmap.devices["plc"], [])
    assert "0815" not in f"{reason} {logs} {caplog.text} {cellmap} {factory}"
    assert [record for record in caplog.records if record.name.startswith("asyncua")] == []
    assert not any(entry.get("exc_info") for entry in logs)  # a traceback may show local variables


async def test_the_channel_is_renewed_before_it_expires(peer, monkeypatch):
    monkeypatch.setattr(session, "CHANNEL_LIFETIME_MS", 3000)
    async with linked(opcua_map(ONE, peer.port, **secured(peer))) as client:
        await until(lambda: max(peer.ask("fact tokens"), default=0) > 1)
        peer.set("int16", 321)
        await client.sees({"n": 321})


@pytest.mark.parametrize(
    ("key", "file", "says"),
    [
        ("server_certificate", "absent.der", "cannot use its server_certificate"),
        ("certificate", "client.key", "not a certificate"),
        ("private_key", "client.pem", "not a private key"),
        ("private_key", "other.key", "of another certificate"),
    ],
)
def test_an_unusable_file_is_an_input_error(peer, key, file, says):
    cellmap = opcua_map(ONE, **secured(peer) | {key: str(peer.folder / file)})
    with pytest.raises(InputError, match=says):
        driver_factory(cellmap.devices["plc"], [])


def test_an_unset_password_is_an_input_error(monkeypatch):
    monkeypatch.delenv("PEER_PASSWORD")
    cellmap = opcua_map(ONE, **LOGIN, allow_plain_password=True)
    with pytest.raises(InputError, match="has no password"):
        driver_factory(cellmap.devices["plc"], [])
