"""A tray's pockets in a recorded cycle."""

from typing import Any

from cellctl.model.kept import TrayLoad


def tray_status(status: dict[str, Any], kept: dict[str, Any] | None) -> dict[str, Any]:
    """Take the status of a unit that was never stepped, and what the engine had kept by then."""
    status = status | {"refusal": None}  # nobody can send a command to the past
    load = TrayLoad(**kept or {})
    if len(load.pockets) != len(status["pockets"]):  # it was said of another grid, or never
        return status
    return status | {
        "pockets": [str(state) for state in load.states],
        "pocket": load.pocket or None,
        "spent": load.spent,
        "in_doubt": bool(load.question),
    }
