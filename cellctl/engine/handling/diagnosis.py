"""Says what a trap means for the part in hand, and keeps its remedy out of shut jaws."""

from dataclasses import dataclass
from typing import TypeAlias

from cellctl.checks import is_open
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.transfer import Proof, ProofResult, Stage, record_proof
from cellctl.engine.equipment.units import Equipment
from cellctl.engine.handling.handover import Handover
from cellctl.engine.handling.rejection import Rejection
from cellctl.engine.handling.transfers import Transfers
from cellctl.model.checks.verdicts import Cause, Verdict
from cellctl.model.equipment import Gripper
from cellctl.model.faults import CATALOGUE
from cellctl.model.parts.part import Part

_Denial: TypeAlias = tuple[Proof, ProofResult, str]  # the last is the fault's code


@dataclass
class Diagnosis:
    _plane: Backplane
    _ledger: Ledger
    _equipment: Equipment
    _transfers: Transfers

    def of(self, verdict: Verdict) -> Cause:
        """Return the fault for a trap. If it denies a proof, record that."""
        signals = {item.signal for item in verdict.evidence}
        return self._made_safe(self._explained(verdict, signals), signals)

    def _explained(self, verdict: Verdict, signals: set[str]) -> Cause:
        cause = verdict.cause
        # The cups of one tool share their valve's signal, so ask first whom the cause names.
        for handover in sorted(self._transfers.handovers, key=lambda h: not _names(cause, h)):
            at_tool = not signals.isdisjoint(handover.gripper.sensors)
            if handover.is_switched and (at_tool or _names(cause, handover)):
                denial = (
                    self._of_pickup(handover, cause)
                    if handover.picking
                    else _of_placing(verdict, at_tool)
                )
                return self._deny(handover.part, verdict, *denial)._replace(
                    place=handover.nest.label
                )
        gripper = self._equipment.grippers.get(cause.equipment)
        if gripper and (part := gripper.part) and not self._is_being_rejected(part):
            if cause.code == "closed_on_nothing":
                return self._deny(part, verdict, Proof.RETAINED, ProofResult.FAILED, "part_dropped")
            code = "part_shifted" if cause.code in ("part_tilted", "grip_weak") else cause.code
            return self._deny(part, verdict, Proof.RETAINED, ProofResult.UNCERTAIN, code)
        return cause

    def _is_being_rejected(self, part: Part) -> bool:
        transfer = self._transfers.of(part)
        return isinstance(transfer, Rejection) and transfer.stage is Stage.OPEN

    def _of_pickup(self, handover: Handover, cause: Cause) -> _Denial:
        if cause.code == "part_unexpected":  # a second part, a blocked cup, or a prox that sticks
            return Proof.PICKUP, ProofResult.UNCERTAIN, "source_not_empty"
        if cause.code != "closed_on_nothing":
            return Proof.PICKUP, ProofResult.UNCERTAIN, cause.code
        if self._equipment.robot.is_sent_to(handover.nest.spec.picks):  # it has not lifted
            return Proof.PICKUP, ProofResult.FAILED, cause.code
        stayed = self._plane.image.passes(handover.nest.occupied)
        return Proof.PICKUP, ProofResult.FAILED, "part_slipped" if stayed else "part_dropped"

    def _deny(
        self, part: Part, verdict: Verdict, proof: Proof, result: ProofResult, code: str
    ) -> Cause:
        cause = verdict.cause._replace(code=code)
        record_proof(self._plane, part, proof, result, cause.message)
        if result is ProofResult.UNCERTAIN and not part.uncertain:
            self._ledger.doubt(part, cause.message, verdict.evidence)
        return cause

    def _made_safe(self, cause: Cause, signals: set[str]) -> Cause:
        if not CATALOGUE[cause.code].by_hand:
            return cause
        shut = [
            jaws
            for holder in self._equipment.holders.values()
            if not signals.isdisjoint(holder.sensors)
            for jaws in holder.jaws_in_reach()
            if not self._plane.image.passes(is_open(jaws))
        ]
        if any(isinstance(jaws, Gripper) for jaws in shut):
            return cause._replace(hands_out=True)
        vent = (
            f"Shut off and vent the air before you reach into the {shut[0].label}. " if shut else ""
        )
        return cause._replace(caution=vent)


def _names(cause: Cause, handover: Handover) -> bool:
    units = (handover.gripper, handover.nest, handover.nest.jaws)
    return cause.equipment in (unit.name for unit in units if unit)


def _of_placing(verdict: Verdict, at_tool: bool) -> _Denial:
    # A nest that is empty after all may have lost its part to the floor, or back to the tool.
    if verdict.cause.code == "part_missing":
        return Proof.DESTINATION, ProofResult.UNCERTAIN, "part_not_placed"
    proof = Proof.RELEASE if at_tool else Proof.DESTINATION
    return (
        proof,
        ProofResult.FAILED if verdict.failed else ProofResult.UNCERTAIN,
        verdict.cause.code,
    )
