"""One part and stop: a gantry's own program, run on a bench with other figures."""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from cellctl.config import parse_map
from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Nest
from cellctl.model.errors import InputError
from cellctl.proving.bench import Bench
from cellctl.proving.gantry.truth import Figures, Forces, Gantry, Phase, Snapshot

_FRAME_MS = 40
_LIMIT_MS = 60_000  # three times the slowest cycle that the page can ask for
_CONFIRMING = ("closed", "finger", "position", "vacuum", "current")


@dataclass(frozen=True, slots=True)
class Span:
    phase: Phase
    from_ms: int
    to_ms: int


@dataclass(frozen=True, slots=True, kw_only=True)
class TrialFault:
    code: str
    message: str
    step: str
    findings: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class GantryTrial:
    """The answer to `POST /api/gantry/trial`."""

    forces: Forces
    frame_ms: int
    frames: list[Snapshot]
    phases: list[Span]
    placed: bool
    outcome: str  # one sentence
    fault: TrialFault | None


def run_trial_of_text(text: str, path: Path, figures: Figures) -> GantryTrial:
    """For another process, which is to try the map that the cell runs, whatever its file says."""
    return run_trial(parse_map(text, path), figures)


def run_trial(cellmap: CellMap, figures: Figures) -> GantryTrial:
    """Run one cycle, or as far as its first fault."""
    cellmap = _with_figures(cellmap, figures)
    gantry, bench = _gantry(cellmap), Bench(cellmap)
    # The one part is to be seen where it ends up, with no other coming after it.
    bench.world.act(f"starve-{gantry.source.name}")
    bench.world.act(f"block-{gantry.destination.name}")
    if figures.grip_fault:
        _freeze_confirmation(bench, gantry)
    try:
        bench.start()
    except AssertionError as refusal:
        raise InputError(f"The trial's cell did not start: {refusal}") from None
    frames = _film(bench, gantry)
    placed = frames[-1].in_destination
    return GantryTrial(
        forces=gantry.forces(bench.world),
        frame_ms=_FRAME_MS,
        frames=frames,
        phases=_spans(frames),
        placed=placed,
        outcome=_outcome(bench, gantry, placed=placed),
        fault=_first_fault(bench),
    )


def _gantry(cellmap: CellMap) -> Gantry:
    if (gantry := Gantry.of(cellmap)) is None:
        raise InputError(Gantry.NEEDS)
    return gantry


def _with_figures(cellmap: CellMap, figures: Figures) -> CellMap:
    """Give every move and stroke the time of a phase, and the engine the same figures."""
    gantry, phase_ms = _gantry(cellmap), round(figures.phase_s * 1000)
    gripper, sim = gantry.gripper, cellmap.sim
    jaws_ms = max(phase_ms // 2, phase_ms - gripper.dwell_ms)
    margin = replace(
        gantry.margin, mass_kg=figures.mass_kg, force_n=figures.force_n, friction=figures.friction
    )
    # The stroke keeps the slack that the map gives it, or slow jaws would time out.
    travel_ms = max(1, gripper.travel_ms + jaws_ms - sim.jaws_ms)

    def timed(nest: Nest) -> Nest:
        assert nest.lift is not None
        watch_ms = round(nest.watch_ms * phase_ms / nest.lift.ms)
        return replace(nest, lift=replace(nest.lift, ms=phase_ms), watch_ms=watch_ms)

    return replace(
        cellmap,
        tools={gripper.name: replace(gripper, margin=margin, travel_ms=travel_ms)},
        stations={
            name: replace(station, nests={key: timed(n) for key, n in station.nests.items()})
            for name, station in cellmap.stations.items()
        },
        sim=replace(sim, move_ms=phase_ms, straight_ms=phase_ms, jaws_ms=jaws_ms),
    )


def _freeze_confirmation(bench: Bench, gantry: Gantry) -> None:
    signals = gantry.gripper.signals
    sensor = next((signals[role] for role in _CONFIRMING if role in signals), None)
    if sensor is None:
        raise InputError(f"The {gantry.gripper.label} has no sensor that confirms a grip.")
    bench.world.inject("stuck", sensor)


def _film(bench: Bench, gantry: Gantry) -> list[Snapshot]:
    frames = [gantry.snapshot(bench.world)]
    while not (bench.faults or bench.status.completed) and len(frames) * _FRAME_MS < _LIMIT_MS:
        bench.run_for(_FRAME_MS / 1000)
        frames.append(gantry.snapshot(bench.world))
    return frames


def _spans(frames: list[Snapshot]) -> list[Span]:
    spans, at_ms = [], 0
    for phase, alike in groupby(frames, key=lambda frame: frame.phase):
        from_ms, at_ms = at_ms, at_ms + _FRAME_MS * len(list(alike))
        if phase is not None:
            spans.append(Span(phase, from_ms, at_ms))
    return spans


def _outcome(bench: Bench, gantry: Gantry, *, placed: bool) -> str:
    if placed:
        return f"The part was placed in the {gantry.destination.label}."
    status = bench.status
    why = "The trial stopped" if bench.faults else "The cycle ended"
    if not bench.faults and not status.completed:
        why = f"The cycle did not end in {_LIMIT_MS // 1000} s ({status.waiting_for})"
    for place in (gantry.source, gantry.gripper):
        if bench.world.has_part(place.name):
            return f"{why}. The part is still in the {place.label}."
    return f"{why}. The part has fallen."


def _first_fault(bench: Bench) -> TrialFault | None:
    if not bench.faults:
        return None
    fault = bench.faults[0]
    findings = [str(finding) for finding in fault.findings]
    return TrialFault(code=fault.code, message=fault.message, step=fault.step, findings=findings)
