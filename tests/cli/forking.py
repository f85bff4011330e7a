"""Starts cellctl as a copy of a process that has imported it already, which saves 2 s a start.

The copy is a process like any other, with its own arguments, folder, environment, streams, signals
and exit status. It differs only in the priority of its journal's reader: see `_hurry_the_reader`.
Run as a script, this file is the process that is copied.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module

COMMANDS = ("demo", "history", "replay", "run", "signals", "sim", "user")
PRELOADED = [
    *(f"cellctl.cli.commands.{name}" for name in COMMANDS),
    "alembic.command",
    "asyncua",
    "cellctl.drivers.modbus.driver",
    "cellctl.sequences",
    "cellctl.sim.servers.modbus",
]
LONGEST_REQUEST = 1 << 17


def _read_at_start(env):
    """The variables that Python reads only as it starts, which a copy therefore cannot change."""
    names = env.keys() - {"PYTHONUNBUFFERED"}
    return {name: env[name] for name in names if name.startswith(("PYTHON", "LANG", "LC_", "TZ"))}


_USUAL = _read_at_start(os.environ)


def can_fork(env):
    return sys.platform == "linux" and _read_at_start(env) == _USUAL


class Forked:
    """As much of `subprocess.Popen` as the tests use, for `python -m cellctl ARGS`."""

    def __init__(self, args, *, cwd, env, stdout, stderr):
        self.args, self.returncode = args, None
        request = json.dumps([args, os.path.realpath(cwd), env]).encode()
        (their_stdin, stdin), (reports, their_reports) = os.pipe(), os.pipe()
        self.stdin, self._reports = os.fdopen(stdin, "wb", 0), os.fdopen(reports, "rb", 0)
        files = [their_stdin, stdout.fileno(), stderr.fileno(), their_reports]
        socket.send_fds(_original(), [request], files)
        os.close(their_stdin)
        os.close(their_reports)
        self.pid = int(self._reports.readline())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._reports:
            self.stdin.close()
            self.wait()

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None:
            ready = select.poll()
            ready.register(self._reports, select.POLLIN)
            if not ready.poll(timeout and timeout * 1000):
                raise subprocess.TimeoutExpired(self.args, timeout)
            self.returncode = int(self._reports.readline())
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _original():
    """Start the process that is copied, and return the socket on which it takes requests."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    # Python sets up its streams for what they are at its start, so these are of the copies' kinds.
    with theirs, tempfile.TemporaryFile() as out:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            stdin=subprocess.PIPE,
            stdout=out,
            env=env,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(process.communicate)
    atexit.register(ours.close)  # which comes first, and ends it
    return ours


def _await_request(requests):
    """Return a request and its files in a new process. The original never returns."""
    while True:
        request, files, *_ = socket.recv_fds(requests, LONGEST_REQUEST, 4)
        if not request:
            os._exit(0)
        if os.fork() == 0:
            return json.loads(request), files
        for each in files:
            os.close(each)


def _fork_and_report(streams, reports):
    """Return in a new process. This one stays behind to report its id, and then its exit status."""
    if (pid := os.fork()) == 0:
        os.close(reports)
        return
    try:
        for each in streams:
            os.close(each)
        os.write(reports, b"%d\n" % pid)
        os.write(reports, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def _hurry_the_reader():
    """It takes only spare time, and tests leave none: a page could wait 30 s for it to start."""
    from cellctl.service.helpers.reader import Reader
    from cellctl.service.helpers.worker import Priority

    Reader.__init__.__kwdefaults__["priority"] = Priority.BELOW_NORMAL


def _serve(requests):
    gc.disable()
    for name in PRELOADED:
        import_module(name)
    _hurry_the_reader()
    assert threading.active_count() == 1, "a copy would lack the other threads"
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that those who report leave no zombies
    with requests:
        (args, cwd, env), (*streams, reports) = _await_request(requests)
    for number in signal.SIGCHLD, signal.SIGHUP:  # the tests may be running under nohup
        signal.signal(number, signal.SIG_DFL)
    _fork_and_report(streams, reports)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path.insert(0, cwd)  # as `python -m` does
    sys.argv[1:] = args
    atexit.register(gc.freeze)  # or Python would spend half a second on its last collections
    runpy.run_module("cellctl", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
