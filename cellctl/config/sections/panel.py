"""The keys of `stack_light:`, `buttons:` and `manual_interlocks:`, and what they become."""

from collections.abc import Mapping

from pydantic import Field

from cellctl.config.specs.spec import Spec
from cellctl.config.specs.values import Flag, Text
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment.panel import Buttons, Interlock, StackLight


class StackLightSpec(Spec):
    """Outputs that show the cell's state. Each has on_stop: keep."""

    red: Text | None = None
    """On while a fault other than a warning is open."""
    amber: Text | None = None
    """On for a warning, in Manual mode, and while starved, blocked or held without a fault."""
    green: Text | None = None
    """On while the cell produces."""
    horn: Text | None = None
    """On while a fault other than a warning is neither acknowledged nor shelved."""

    def build(self, roles: Roles) -> StackLight:
        for key, name in self:
            roles.lamp(name, self.site, key)
        return self.as_model(StackLight)


class ButtonsSpec(Spec):
    """Push buttons, which act when they are let go. Each is an input with a debounce_ms."""

    acknowledge: Text | None = None
    """Acknowledges the faults that were showing when it was pressed."""
    resume: Text | None = None
    """Resumes the hold that the cell was in when it was pressed."""

    def build(self, roles: Roles) -> Buttons:
        for key, name in self:
            roles.button(name, self.site, key)
        return self.as_model(Buttons)


class InterlockSpec(Spec):
    """What must hold for an output to be set by hand, in Manual mode."""

    on_if: dict[str, Flag] = Field(default_factory=dict)
    """What bits must show to turn it on, or to set it to any number but 0."""
    off_if: dict[str, Flag] = Field(default_factory=dict)
    """What bits must show to turn it off, or to set it to 0."""


def build_interlocks(specs: Mapping[str, InterlockSpec], roles: Roles) -> dict[str, Interlock]:
    """Call this last, when every output that the engine drives has its role."""
    for output, spec in specs.items():
        roles.set_by_hand(output, spec.site)
        for key, levels in spec:
            for name in levels:
                roles.condition(name, spec.site, key)
    return {
        output: Interlock(on_if=tuple(spec.on_if.items()), off_if=tuple(spec.off_if.items()))
        for output, spec in specs.items()
    }
