"""Stretches with no event, which are in no bucket.

Each is a row for the cell's activity, and in planned time one more for each machine's duty.
"""

from typing import NamedTuple

from cellctl.journal.tally.standing import Standing
from cellctl.journal.tally.sums import Measure, Sums, under_recipe


class Lull(NamedTuple):
    from_us: int
    to_us: int
    activity: str  # an Activity, or one of `machine_activities`
    fault: str | None  # the one that is charged for it
    recipe: str

    def sums(self, time_us: int) -> Sums:
        """Return what that much of it would have added to a bucket."""
        measure, _, key = self.activity.rpartition(" ")
        lost: Sums = {Measure.LOST: {self.fault: time_us}} if self.fault else {}
        sums = {measure or Measure.TIME: {key: time_us}} | lost
        return {under_recipe(self.recipe, name): amounts for name, amounts in sums.items()}


def machine_activities(standing: Standing) -> list[str]:
    """Return each machine's measure, a space and its duty."""
    return [f"{Measure.MACHINE}{name} {duty}" for name, duty in standing.duties.items()]
