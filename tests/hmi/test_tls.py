import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as form
from cryptography.hazmat.primitives.asymmetric import ec

from cellctl.hmi.connection import serving
from cellctl.hmi.security.tls import load_tls
from cellctl.hmi.server import bind
from cellctl.model.errors import InputError


@pytest.fixture
def pems(tmp_path):
    key, other = [ec.generate_private_key(ec.SECP256R1()) for _ in range(2)]
    name, now = x509.Name.from_rfc4514_string("CN=cell"), datetime.now(UTC)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1)
    builder = builder.not_valid_before(now - timedelta(1)).not_valid_after(now + timedelta(1))
    cert = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = form.Encoding.PEM, form.PrivateFormat.PKCS8
    for file, content in {
        "cert": cert.public_bytes(form.Encoding.PEM),
        "key": key.private_bytes(*pem, form.NoEncryption()),
        "other": other.private_bytes(*pem, form.NoEncryption()),
        "locked": key.private_bytes(*pem, form.BestAvailableEncryption(b"secret")),
        "torn": cert.public_bytes(form.Encoding.PEM)[:200],
    }.items():
        (tmp_path / file).write_bytes(content)
    return tmp_path


async def test_it_serves_https_to_a_client_that_checks_the_certificate(app, pems):
    sock = bind("127.0.0.1:0")
    url = "https://{}:{}/".format(*sock.getsockname())
    trust = ssl.create_default_context(cafile=pems / "cert")
    async with (
        serving(app, sock, load_tls(pems / "cert", pems / "key")),
        httpx.AsyncClient(verify=trust, trust_env=False) as client,
    ):
        assert (await client.get(url, headers={"Origin": url[:-1]})).status_code == 200


@pytest.mark.parametrize(
    ("cert", "key", "words"),
    [
        ("nothing", "key", "cannot read the certificate .*nothing: No such file"),
        ("key", "cert", "key holds no certificate in PEM form"),
        ("cert", "cert", "cert holds no private key"),
        ("cert", "other", "other is not the private key of the certificate"),
        ("cert", "locked", "locked has a passphrase"),
        ("torn", "key", "cannot use the certificate .*torn"),
    ],
)
def test_a_bad_file_is_named(pems, cert, key, words):
    with pytest.raises(InputError, match=words):
        load_tls(pems / cert, pems / key)
