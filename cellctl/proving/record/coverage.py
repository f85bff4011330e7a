"""Sorts a trial's scenarios by what was tried."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from cellctl.model.cellmap import CellMap
from cellctl.model.settings.simulation import FailureKind
from cellctl.proving.trials.results import Failure, Outcome, Report, Result, TrialStep

PART_CASES = {
    "Part missing from its nest": {FailureKind.PART_MISSING},
    "Stray part in an empty nest": {FailureKind.STRAY_PART},
    "Two parts in one nest": {FailureKind.DOUBLED},
    "Part tilted or misseated": {FailureKind.TILTED, FailureKind.MISSEAT},
    "Grip that takes no part": {FailureKind.MISSED_GRIP, FailureKind.FALSE_GRIP},
    "Part slips, turns or drops": {FailureKind.SLIP, FailureKind.SHIFT, FailureKind.DROP},
    "Part sticks to the tool": {FailureKind.STICK},
}
_MOST_COLUMNS = 40  # as many as can be read across A4; a longer cycle gets several matrices
_TARGETS: Mapping[str, str] = {kind: kind.target for kind in FailureKind}

_Rows = dict[Failure, dict[int, Result]]


def outcomes(report: Report, kinds: Collection[str]) -> dict[Outcome, int]:
    """Count the outcomes of the scenarios that fired and have a failure of one of these kinds."""
    ends = Counter(r.outcome for r in report.results if any(f.kind in kinds for f in r.failures))
    return {outcome: ends[outcome] for outcome in Outcome if outcome is not Outcome.UNFIRED}


def single_failures(report: Report) -> dict[str, _Rows]:
    """Return the results by what failed, then by how it failed, and then by step."""
    groups: dict[str, _Rows] = defaultdict(lambda: defaultdict(dict))
    for result in report.results:
        if result.step is not None:
            failure = result.failures[0]
            groups[_target(report.cellmap, failure)][failure][result.step] = result
    return groups


def _target(cellmap: CellMap, failure: Failure) -> str:
    """Name what failed. The kind says where to look, as a nest and an input may share a name."""
    name = failure.target
    match _TARGETS.get(failure.kind):
        case "input" if name in cellmap.signals:
            return cellmap.signals[name].label or name
        case "nest" | "tray" if name in cellmap.nests:
            return cellmap.nests[name].label
        case "gripper" | "jaws" if name in cellmap.jaws:
            return cellmap.jaws[name].label
        case "indexer" if name in cellmap.indexers:
            return cellmap.indexers[name].label
        case "robot":
            return "robot"
        case _:
            return name or "supervisor"


def by_recipe(steps: Sequence[TrialStep]) -> dict[str, list[TrialStep]]:
    """Return the steps under each recipe, in the order of trying. With no recipes, that is ""."""
    groups = defaultdict(list)
    for step in steps:
        groups[step.recipe].append(step)
    return groups


def tried_at(targets: Mapping[str, _Rows], steps: Sequence[TrialStep]) -> dict[str, _Rows]:
    """Leave out the failures that none of these steps met."""
    numbers = {step.number for step in steps}
    kept = {
        target: {failure: row for failure, row in rows.items() if not numbers.isdisjoint(row)}
        for target, rows in targets.items()
    }
    return {target: rows for target, rows in kept.items() if rows}


def bands(steps: Sequence[TrialStep]) -> list[Sequence[TrialStep]]:
    """Split the steps evenly among as few matrices as will hold them."""
    count = -(-len(steps) // _MOST_COLUMNS)
    return [steps[len(steps) * n // count : len(steps) * (n + 1) // count] for n in range(count)]
