"""Library sequences. They use the public API alone, so copy one to start your own."""

from cellctl.sequences.following import follow_robot
from cellctl.sequences.loading import load
from cellctl.sequences.proving import prove_grippers
from cellctl.sequences.tending import deliver, fetch, tend
from cellctl.sequences.unloading import unload, unload_with_retry

__all__ = [
    "deliver",
    "fetch",
    "follow_robot",
    "load",
    "prove_grippers",
    "tend",
    "unload",
    "unload_with_retry",
]
