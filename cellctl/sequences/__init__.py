"""Library sequences. They use the public API alone, so copy one to start your own."""

from cellctl.sequences.dial import advance, assemble, take_off
from cellctl.sequences.flow import deliver, fetch, regrip
from cellctl.sequences.following import follow_robot
from cellctl.sequences.loading import load
from cellctl.sequences.measuring import Gauge, measure
from cellctl.sequences.proving import prove_grippers
from cellctl.sequences.tending import tend
from cellctl.sequences.unloading import unload, unload_with_retry

__all__ = [
    "Gauge",
    "advance",
    "assemble",
    "deliver",
    "fetch",
    "follow_robot",
    "load",
    "measure",
    "prove_grippers",
    "regrip",
    "take_off",
    "tend",
    "unload",
    "unload_with_retry",
]
