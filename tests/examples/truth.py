"""The tending cell with a judge, who knows which real part each id of the ledger stands for."""

from cellctl.examples.tending.program import main
from cellctl.model.steps.events import Kind
from cellctl.proving.operator import Operator
from tests.support import TENDING, Rig, cell_map

INSIDE = ("chuck", "raw", "done")  # the ledger has the infeed and outfeed on one prox's word
QUICK = (
    ("  catch_mm:", "  move_ms: 200\n  straight_ms: 100\n  jaws_ms: 50\n  catch_mm:"),
    ("door_ms: 800, cycle_ms: 6000", "door_ms: 200, cycle_ms: 1500"),
    ("travel_ms: 2000, shortest_ms: 700", "travel_ms: 1000, shortest_ms: 170"),
    ("cycle_ms: 30000\n    shortest_ms: 5000", "cycle_ms: 3000\n    shortest_ms: 1200"),
)


class Truthful(Operator):
    def __init__(self, cell):
        super().__init__(patience=1)
        self._cell = cell

    def choose(self, answers):
        return super().choose([answer for answer in answers if self._cell.is_true(answer)])


class Tending(Rig):
    def __init__(self, **options):
        self.serials = {}
        super().__init__(main, cell_map(*QUICK, path=TENDING), **options)
        self._operator = Truthful(self)

    def _take(self, step):
        for _, kind, part in step.events:
            begun = kind is Kind.CUSTODY and part["change"] == "offered"
            new = kind is Kind.CUSTODY and part["id"] not in self.serials
            if (new and part["owner"] in self._map.places) or (begun and part["owner"] == "infeed"):
                self.serials[part["id"]] = self.world.serial(part["owner"])
        super()._take(step)

    def restart(self, **options):
        super().restart(**options)
        # The ids that a power cut lost are given out again.
        last = self._scanner.engine._judge().ledger.last_id
        self.serials = {n: serial for n, serial in self.serials.items() if n <= last}
        if part := self.part("infeed"):
            self.serials[part.id] = (
                self.serials[part.id] if part.toward else self.world.serial("infeed")
            )

    def is_true(self, answer):
        really = self.world.serial(answer.args["place"])
        if answer.command == "part_removed":
            anywhere = [self.world.serial(place) for place in self._map.places]
            serial = self.serials[answer.args["part"]]
            return serial is None or serial not in anywhere
        if "part" in answer.args:
            return really is not None and really == self.serials[answer.args["part"]]
        return really is not None and really not in [self.serials[p.id] for p in self.parts()]

    def parts(self):
        return [place.part for place in self.status.places if place.part]

    def errors(self, *, exact=False):
        """Return where the ledger is wrong without saying that it is unsure."""
        parts = {part.owner: part for part in self.parts()}
        unsure = [part for part in parts.values() if part.uncertain or part.toward]
        excused = {name for part in unsure for name in (part.owner, part.toward)}
        said = {name: self.serials[parts[name].id] if name in parts else None for name in INSIDE}
        # On the way down a load, the nest has the part before the jaws have let it go.
        held = [self.world.serial(name) for name in ("raw", "done")]
        truth = {name: self.world.serial(name) for name in INSIDE}
        if truth["chuck"] in held and said["chuck"] is None and not exact:
            truth["chuck"] = None
        if said["chuck"] == truth["chuck"] and self.world.get("chuck_shut"):
            # A part that the chuck has clamped is the chuck's, whatever else touches it.
            truth |= {name: None for name in ("raw", "done") if truth[name] == truth["chuck"]}
        wrong = [name for name in INSIDE if said[name] != truth[name]]
        return wrong + unsure if exact else [name for name in wrong if name not in excused]
