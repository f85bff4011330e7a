"""A transfer between a nest and a gripper, in either direction."""

from cellctl.checks import Check, blaming, has_let_go, holding, is_open
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.transfer import (
    STAYED,
    Proof,
    ProofResult,
    Stage,
    Transfer,
    record_proof,
)
from cellctl.engine.equipment.jaws import JawsUnit
from cellctl.engine.equipment.units import Equipment
from cellctl.model.checks.verdicts import Cause, Evidence
from cellctl.model.parts.part import Part


class Handover(Transfer):
    def __init__(
        self, plane: Backplane, ledger: Ledger, equipment: Equipment, part: Part, stage: Stage
    ) -> None:
        giver, self.taker = (equipment.holders[str(name)] for name in (part.owner, part.toward))
        super().__init__(plane, ledger, part, giver, stage)
        self.picking = part.owner in equipment.nests
        ends = (self.giver, self.taker) if self.picking else (self.taker, self.giver)
        self.nest, self.gripper = equipment.nests[ends[0].name], equipment.grippers[ends[1].name]
        self._robot = equipment.robot
        self.denial: str | None = None  # why a camera did not find the part where it was put

    def taken(self) -> Check:
        """Return the proof that it has happened."""
        return self.giver.vacant() & self.taker.seated

    def kept(self) -> Check:
        """Return the proof that it has changed nothing."""
        return self.giver.seated & self.taker.vacant()

    @property
    def is_switched(self) -> bool:
        """The gripper has been told to take the part, or to let it go."""
        return self.gripper.jaws.commanded is self.picking

    @property
    def tool_is_around_the_part(self) -> bool:
        return self._robot.is_around(self.nest.spec, self.gripper.spec)

    def proof_to_open(self, jaws: JawsUnit) -> Check | None:
        """Return the proof that the other side has the part, so that these jaws may open."""
        gripper, clamp = self.gripper.spec, self.nest.spec.clamp
        if jaws is self.nest.jaws:
            return holding(gripper)
        if clamp is None:
            return None
        return holding(clamp) | has_let_go(gripper) if self.picking else holding(clamp)

    def witness(self, seen: bool | None, reason: str) -> None:
        """Take a program's word for whether the part lies where it was put."""
        results = {True: ProofResult.SECURE, False: ProofResult.FAILED, None: ProofResult.UNCERTAIN}
        self._record(Proof.DESTINATION, results[seen if seen is None else bool(seen)], reason)
        self.denial = None if seen else reason

    def conclude(self) -> bool:
        """Close it on the latest readings. Return False if they prove neither outcome."""
        image, is_sensed = self._plane.image, self.nest.is_sensed
        # A part enters or leaves the cell at a pile or stack, and that never rests on a force.
        if (image.proves if is_sensed else image.truly_proves)(self.taken()):
            self._record(self._first_proof, ProofResult.SECURE)
            if is_sensed and not self.picking:  # or else a witness has given this one
                self._record(Proof.DESTINATION, ProofResult.SECURE)
            self._ledger.hand_over(self.part, self.taker.name)
            self._robot.note_handover(self.nest.spec, picking=self.picking)
        elif image.proves(self.kept()):
            self._record(self._first_proof, ProofResult.FAILED, STAYED)
            self._ledger.confirm(self.part, self.giver.name, STAYED)
        else:
            return False
        self.stage = Stage.CONCLUDED
        self.nest.after_handover()
        return True

    @property
    def _first_proof(self) -> Proof:
        return Proof.PICKUP if self.picking else Proof.RELEASE

    def _record(self, proof: Proof, result: ProofResult, reason: str = "") -> None:
        record_proof(self._plane, self.part, proof, result, reason)

    def record_doubt(self, reason: str) -> list[Evidence]:
        self._record(self._first_proof, ProofResult.UNCERTAIN, reason)
        verdicts = map(self._plane.image.judge, (self.taken(), self.kept()))
        return [each for verdict in verdicts for each in verdict.evidence if each.value is not None]

    def sighting(self) -> Check | None:
        if self._plane.packml.running and not self.part.uncertain:
            return None  # the giver may lose sight of it before the taker sees it
        return self.nest.occupied | self.gripper.occupied

    def at_rest_us(self, abandoned_us: int) -> int:
        """Return when a valve that was switched as it was abandoned has had its effect."""
        return abandoned_us + self.gripper.jaws.stroke_us

    def audit_abandoned(self, abandoned_us: int) -> None:
        stance, untouched = self._robot.stance_for(self.gripper.spec), self.kept()
        if (
            self.picking
            and stance.down_in != self.nest.spec
            and not self.nest.keeps_a_missed_part()
        ):
            return
        if self.picking and stance.nest == self.nest.spec:
            untouched &= is_open(self.gripper.spec)  # jaws shut around a part are not trusted
        if self._plane.image.passes(untouched, self.at_rest_us(abandoned_us)):
            self._ledger.confirm(self.part, self.giver.name, STAYED)
            self._plane.agenda.wake_at(self._plane.agenda.now_us)  # for a pile to take it back

    def replace_resume_proofs(self, by_slot: dict[str, Check | None]) -> None:
        if not self.is_switched:
            return
        nest, gripper = self.nest, self.gripper.spec
        if self.picking:
            either = holding(gripper) | (has_let_go(gripper) & nest.occupied)
            proof = blaming(either, Cause.about("jaws_not_holding", gripper))
        else:
            # The release may not have reached the valve yet, which is harmless until it leaves.
            not_left = self._robot.while_around(nest.spec, holding(gripper))
            free = (is_open(gripper) & self.gripper.vacant_after_a_hold()) | not_left
            proof = nest.seated & blaming(free, Cause.about("jaws_not_open", gripper))
        by_slot |= {nest.name: None, gripper.name: proof}
