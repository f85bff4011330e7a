"""The map's `trial:` section: what an engineer states for the acceptance record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase


@dataclass(frozen=True, slots=True, kw_only=True)
class Acceptance:
    """Text that is empty was not stated."""

    cycles: int = 24  # good ones, in which a trial looks for the program's steps
    part: str = ""  # geometry and surface
    pose_range: str = ""  # of incoming parts
    separation: str = ""  # how incoming parts are kept apart
    pickup_datum: str = ""
    contact: str = ""  # where the tool may touch the part
    destination_datum: str = ""
    dependencies: tuple[str, ...] = ()  # what is still open
    hazards: tuple[str, ...] = ()
    accept: Mapping[str, str] = field(default_factory=dict)  # why a miss is accepted, by its id

    def reason_for(self, scenario_id: str) -> str:
        """Return why a miss is accepted. In an accepted id, `*` stands for any text."""
        return next(
            (why for name, why in self.accept.items() if fnmatchcase(scenario_id, name)), ""
        )
