import subprocess
import sys

import pytest

from cellctl.hmi.security.accounts import hash_password, password_matches
from cellctl.model.errors import InputError


def test_a_hash_is_argon2_and_matches_only_its_password():
    stored = hash_password("mot de passe é")
    assert stored.startswith("$argon2id$")
    assert password_matches("mot de passe é", stored)
    assert not password_matches("mot de passe e", stored)


@pytest.mark.parametrize("length", [8, 1024])
def test_the_shortest_and_longest_passwords_are_taken(cheap_hashes, length):
    assert password_matches("x" * length, hash_password("x" * length))


@pytest.mark.parametrize("length", [0, 7, 1025])
def test_a_password_of_another_length_is_refused(length):
    with pytest.raises(InputError, match="8 to 1024 characters"):
        hash_password("x" * length)


def test_a_password_that_the_terminal_garbled_is_refused():
    with pytest.raises(InputError, match="encoding"):
        hash_password("password\udce9")


def test_a_damaged_hash_matches_nothing():
    assert not password_matches("password", "password")


def test_adding_a_user_does_not_load_the_web_stack():
    script = (
        "import sys, cellctl.cli.commands.user;assert not {'fastapi', 'uvicorn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
