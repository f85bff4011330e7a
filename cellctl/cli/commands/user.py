"""`user add`."""

import getpass
import sys
from argparse import Namespace

from cellctl.files.text import decode_secret
from cellctl.hmi.security.accounts import hash_password
from cellctl.journal import Journal
from cellctl.model.errors import InputError

_MAX_NAME = 64


def add(args: Namespace) -> int:
    name = args.name
    if not (0 < len(name) <= _MAX_NAME and name.isprintable() and name == name.strip()):
        raise InputError(f"A name has 1 to {_MAX_NAME} printable characters, and no outer spaces.")
    password_hash = hash_password(_from_stdin() if args.password_stdin else _from_keyboard())
    with Journal.open(args.db, create=True) as journal:
        journal.add_user(name, args.role, password_hash, replace=args.replace)
    print(f"{name} can log in as {args.role} to the cell that runs on {args.db}.")
    if args.replace:
        print("Sessions that were opened with an earlier password end within seconds.")
    return 0


def _from_stdin() -> str:
    try:
        # UTF-8 alone, since in UTF-16 the byte that ends a line may be half of a letter.
        return decode_secret(sys.stdin.buffer.readline(8192), ["utf_8"])
    except UnicodeError:
        raise InputError("The password on standard input is not UTF-8.") from None


def _from_keyboard() -> str:
    if not sys.stdin.isatty():
        raise InputError("There is no terminal to ask on: pass the password with --password-stdin.")
    try:
        password, again = getpass.getpass("Password: "), getpass.getpass("Again: ")
    except EOFError:
        raise InputError("No password was given.") from None
    if password != again:
        raise InputError("The two passwords differ.")
    return password
