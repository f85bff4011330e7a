"""The keys of the `trial:` section, and what they become."""

from typing import Annotated, ClassVar

from pydantic import Field

from cellctl.config.specs.spec import Spec, default
from cellctl.config.specs.values import WHOLE, Text
from cellctl.model.settings.acceptance import Acceptance


class AcceptedMissSpec(Spec):
    """A miss that somebody has decided to live with."""

    noun: ClassVar[str] = "accepted miss"

    id: Text
    """A scenario's id, in which * is any text, or unjudged:OUTPUT, as cellctl trial prints it."""
    reason: Text
    """Why that is acceptable."""


class TrialSpec(Spec):
    """What the acceptance record should say of the real cell, and the misses that are accepted."""

    noun: ClassVar[str] = "trial"

    cycles: Annotated[int, Field(ge=2, le=1000), WHOLE] = default(Acceptance, "cycles")
    """How many good cycles to search for the program's steps. Twice its rarest branch will do."""
    part: Text = ""
    """The part's geometry and surface."""
    pose_range: Text = ""
    """How much the pose of incoming parts varies."""
    separation: Text = ""
    """How incoming parts are kept apart."""
    pickup_datum: Text = ""
    """What the pick pose is measured from."""
    contact: Text = ""
    """Where the tool may touch the part."""
    destination_datum: Text = ""
    """What the place pose is measured from."""
    dependencies: list[Text] = Field(default_factory=list)
    """What is still open."""
    hazards: list[Text] = Field(default_factory=list)
    """The hazards that the cell's safeguards must cover."""
    accept: list[AcceptedMissSpec] = Field(default_factory=list)
    """Misses that do not fail the trial."""

    def build(self) -> Acceptance:
        return self.as_model(Acceptance, accept={miss.id: miss.reason for miss in self.accept})
