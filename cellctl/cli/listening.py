"""Where the HMI listens and how it is encrypted, for `run` and `demo` alike."""

import ipaddress
from collections.abc import Iterable

from cellctl.cli.printing import plain
from cellctl.hmi.security.origins import host_name
from cellctl.service.session import Service


def host_names(listen: str, allowed: Iterable[str]) -> list[str]:
    return [listen.rpartition(":")[0], *map(host_name, allowed)]


def needs_tls(address: str, *, plain_http: bool) -> bool:
    """Judge by the address that was bound, since a name can stand for any."""
    return not (plain_http or ipaddress.ip_address(address).is_loopback)


def print_fingerprint(service: Service) -> None:
    if (own := service.certificate) is None:
        return
    age = "new, so each browser will ask about it once" if own.is_new else "the same as before"
    print(plain(f"The HMI's certificate is {own.file}. It is {age}."))
    print(f"Its SHA-256 fingerprint is {own.fingerprint}", flush=True)
