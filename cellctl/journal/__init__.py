"""The record of a cell: an append-only log of events, and what is derived from it."""

from cellctl.journal.archive import Archive
from cellctl.journal.filters import Filter
from cellctl.journal.history import History
from cellctl.journal.journal import Journal
from cellctl.journal.recordings import PrunedError
from cellctl.journal.records import AuditRecord, FaultRecord, UserRecord
from cellctl.recording import CycleRecord, Recording, Run

__all__ = [
    "Archive",
    "AuditRecord",
    "CycleRecord",
    "FaultRecord",
    "Filter",
    "History",
    "Journal",
    "PrunedError",
    "Recording",
    "Run",
    "UserRecord",
]
