import json
from contextlib import ExitStack

import pytest

from tests.cli.processes import ANY_PORT, Browser, cellctl, started

PASSWORD = "correct horse"


class Site:
    """A folder with an io_map.yaml, and the processes that a test runs in it."""

    def __init__(self, folder, stack):
        self._folder = folder
        self._stack = stack
        self.db = folder / "cellctl.db"

    def sim(self):
        sim = self._start("sim", "io_map.yaml")
        sim.expect("is served")
        return sim

    def run(self, *flags, **options):
        args = ["run", "io_map.yaml", "--db", self.db, "--listen", ANY_PORT, *flags]
        return self._start(*args, **options)

    def live(self, *flags, **options):
        """Start the service on the map's own addresses, and log in as an operator."""
        if not self.db.exists():
            words = ["user", "add", "ann", "--role", "operator", "--password-stdin"]
            cellctl(*words, cwd=self._folder, typed=PASSWORD)
        return Browser(self.run(*flags, **options)).log_in("ann", PASSWORD)

    def simulated(self):
        return Browser(self.run("--simulate")).follow_link()

    def ask(self, *args):
        """Return the JSON of a command that must say yes."""
        return json.loads(cellctl(*args, "--json", cwd=self._folder))

    def values(self):
        return {name: s["value"] for name, s in self.ask("io", "read", "io_map.yaml").items()}

    def _start(self, *args, **options):
        return self._stack.enter_context(started(*args, cwd=self._folder, **options))


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, stack)
