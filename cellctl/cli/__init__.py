"""The command line. Exit 0 is yes, 1 is no, and 2 is bad input."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from cellctl.cli.arguments import build_parser
from cellctl.model.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a label must not crash a cp1252 pipe
    args = build_parser().parse_args(argv)
    try:
        # Each command's module is imported only when it runs, which keeps `--help` quick.
        status: int = resolve_name(f"cellctl.cli.commands.{args.handler}")(args)
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:  # as in `cellctl faults | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1  # the command was cut short, so it cannot say yes
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:  # which even asking whether a file exists raises
            raise
        print(f"{error.filename} cannot be used: {error.strerror}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status
