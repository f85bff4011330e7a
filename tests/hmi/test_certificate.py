import hashlib
import ssl
import sys
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509

from cellctl.hmi.connection import serving
from cellctl.hmi.security.certificate import own_certificate
from cellctl.hmi.security.tls import load_tls
from cellctl.hmi.server import bind
from cellctl.model.errors import InputError

MADE = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "Cell7.plant.example")
    return lambda *hosts, now=MADE: own_certificate(tmp_path / "cell.db", hosts, now)


def read(own):
    return x509.load_pem_x509_certificate(own.file.read_bytes())


async def test_a_strict_client_that_trusts_it_is_served(app, start):
    own, sock = start(now=datetime.now(UTC)), bind("127.0.0.1:0")
    trust = ssl.create_default_context(cafile=own.file)
    trust.verify_flags |= ssl.VERIFY_X509_STRICT
    async with (
        serving(app, sock, load_tls(own.file, own.key_file)),
        httpx.AsyncClient(verify=trust, trust_env=False) as client,
    ):
        answer = await client.get("https://{}:{}/".format(*sock.getsockname()))
    assert answer.status_code == 200


def test_it_names_this_computer_and_the_allowed_hosts(start):
    own = start("HMI.example.", "[::1]", "127.0.0.7", "0.0.0.0", "::", "bücher.example", "a..b")
    names = read(own).extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert {str(name.value) for name in names} == {
        *("localhost", "cell7.plant.example", "cell7", "cell7.local", "127.0.0.1", "::1"),
        *("hmi.example", "127.0.0.7", "xn--bcher-kva.example"),
    }


def test_it_meets_the_rules_of_browsers_and_can_sign_nothing_else(start):
    made = read(start())
    extension = made.extensions.get_extension_for_class
    assert made.not_valid_after_utc - made.not_valid_before_utc <= timedelta(825)
    assert [use.dotted_string for use in extension(x509.ExtendedKeyUsage).value] == [
        "1.3.6.1.5.5.7.3.1"  # a TLS server, by RFC 5280
    ]
    assert extension(x509.BasicConstraints).value.ca is False


def test_the_fingerprint_is_the_sha_256_of_the_certificate(start):
    own = start()
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(own.file.read_text())).hexdigest()
    assert own.fingerprint.replace(":", "").lower() == digest


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_the_key_is_private_and_is_made_so_again(start, tmp_path):
    key = start().key_file
    assert {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {
        "cell.db.tls-key.pem": 0o600,
        "cell.db.tls-cert.pem": 0o644,
    }
    key.chmod(0o644)
    assert (start().is_new, key.stat().st_mode & 0o777) == (False, 0o600)


@pytest.mark.parametrize(
    ("hosts", "days", "renewed"),
    [
        (["a.example"], 0, False),
        ([], 0, False),
        (["a.example", "b.example"], 0, True),
        (["a.example"], 820 - 366, False),
        (["a.example"], 820 - 364, True),
        (["a.example"], 900, True),
        (["a.example"], -2, True),
    ],
)
def test_it_is_renewed_only_for_a_new_name_or_its_dates(start, hosts, days, renewed):
    first, now = start("a.example"), MADE + timedelta(days)
    second = start(*hosts, now=now)
    assert (first.is_new, second.is_new) == (True, renewed)
    assert (second.fingerprint != first.fingerprint) == renewed
    assert read(second).not_valid_before_utc < now < read(second).not_valid_after_utc


@pytest.mark.parametrize("which", ["file", "key_file"])
@pytest.mark.parametrize("torn", [True, False], ids=["torn", "deleted"])
def test_a_lost_file_gives_a_new_pair_that_fits(start, which, torn):
    path = getattr(start(), which)
    path.write_bytes(path.read_bytes()[:80]) if torn else path.unlink()
    own = start()
    load_tls(own.file, own.key_file)
    assert (own.is_new, start().is_new) == (True, False)


def test_a_file_that_cannot_be_kept_gets_a_sentence(start, tmp_path):
    (tmp_path / "cell.db.tls-key.pem").mkdir()
    with pytest.raises(InputError, match="cannot keep the HMI's certificate and key beside"):
        start()
