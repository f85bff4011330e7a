"""Journals to forward, and their comparison with the plant."""

from contextlib import closing
from datetime import UTC, datetime

from sqlalchemy import select

from cellctl.journal import Journal, tables
from cellctl.journal.plant import PlantArchive, PlantUrl
from cellctl.model.steps.events import Kind
from tests.journal.story import RUN, Story
from tests.support import open_journal

AWKWARD = "50% 'o\"k'; \0 \ud800 ü 🙂"
BOOKKEEPING = {"cursors", "pruning"}  # each side's own


class Cell:
    def __init__(self, path, name, mode):
        self.path, self.name = path, name
        self.journal = open_journal(path)
        restored = self.journal.claim(name, mode)
        self.journal.begin_run(RUN)
        self.story = Story(restored.last_event)
        self._cycle, self._fault = restored.last_cycle, restored.last_fault

    def close(self):
        self.journal.close()

    def write(self, *steps):
        self.journal.write([(step, datetime.now(UTC)) for step in steps])

    def work(self, cycles=1, *, faulty=True):
        """Run cycles of two chunks each: of 7 events with a fault, or else of 3."""
        story = self.story
        for _ in range(cycles):
            self._cycle += 1
            start = story.start(self._cycle)
            memory = story.event(Kind.MEMORY, key=AWKWARD, value=[self._cycle, 1.0])
            self.write(start, memory, story.step())
            self.write(*(self._trouble() if faulty else ()), story.end())

    def _trouble(self):
        self._fault += 1
        which, event = {"fault": self._fault}, self.story.event
        yield self.story.raise_fault(self._fault)
        yield event(Kind.FAULT_ACKNOWLEDGED, **which, user="ann", comment=AWKWARD)
        yield event(Kind.FAULT_CLEARED, **which)
        yield event(Kind.FAULT_CLOSED, **which)


def rows_of(archive, cell):
    """Return every row of the cell by table, without the cell's name."""
    found = {}
    with archive.reading() as connection:
        for name, table in tables.metadata.tables.items():
            if "cell" in table.c and name not in BOOKKEEPING:
                query = select(*table.c[1:]).where(table.c.cell == cell)
                found[name] = sorted(map(repr, connection.execute(query)))
    return found


def at_plant(url, cell):
    with closing(PlantArchive(PlantUrl(url))) as plant:
        return rows_of(plant, cell)


def assert_copied(url, path, name=None):
    with Journal.open(path) as journal:
        [cell] = journal.cells()
        own = rows_of(journal, cell)
        assert own["events"]
        assert at_plant(url, name or cell) == own
