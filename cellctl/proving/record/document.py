"""The record as JSON. Within a format, keys may be added but never changed or taken away.

Every key is always there, and null means "none" or "not stated". It has no date, so that the same
trial gives the same bytes and two records can be compared with diff.
"""

from dataclasses import asdict
from typing import Any

from cellctl.model.settings.acceptance import Acceptance
from cellctl.proving.record.configuration import configuration
from cellctl.proving.record.redaction import redacted
from cellctl.proving.trials.results import Harm, Outcome, Report, Result
from cellctl.version import __version__

KIND = "cellctl acceptance record"
FORMAT = 1


def to_json(report: Report) -> dict[str, Any]:
    return {
        "kind": KIND,
        "format": FORMAT,
        "simulated": True,
        "cell": report.cellmap.cell,
        "fingerprint": report.fingerprint,
        "version": __version__,
        "seed": report.seed,
        "complete": report.complete,
        "passed": report.passed,
        "verdict": report.verdict,
        "unjudged": [{"output": n, "accepted": why or None} for n, why in report.unjudged.items()],
        **_counts(report),
        "cycle_ms": report.cycle_ms,
        "phases": [{"name": name, "ms": ms} for name, ms in report.phases_ms.items()],
        "proofs": dict(report.proofs),
        "steps": [asdict(step) for step in report.steps],
        "latent_failures": [failure.text for failure in report.latent],
        "unreached": list(report.unreached),
        "unmodelled": list(report.unmodelled),
        "unused_accepts": list(report.unused_accepts),
        "statements": _statements(report.cellmap.acceptance),
        "configuration": configuration(report.cellmap),
        "results": [_result(result) for result in redacted(report).results],
    }


def _counts(report: Report) -> dict[str, int]:
    """Count scenarios. Each has one outcome, but a miss may do several harms."""
    unfired = report.count(Outcome.UNFIRED)
    return {
        "scenarios": len(report.results) - unfired,
        "unfired": unfired,
        "runs": report.runs,
        "harmless": report.count(Outcome.HARMLESS),
        "latent": report.count(Outcome.LATENT),
        "recovered": report.count(Outcome.RECOVERED),
        "trapped": report.count(Outcome.TRAPPED),
        "missed": report.count(Outcome.MISSED),
        "accepted_misses": sum(bool(miss.accepted) for miss in report.misses),
        "unavoidable_misses": sum(miss.unavoidable for miss in report.misses),
        "collisions": report.harmed(Harm.COLLISION),
        "silent_losses": report.harmed(Harm.SILENT_LOSS),
        "air_carried": report.harmed(Harm.AIR_CARRIED),
        "wrong_ledgers": report.harmed(Harm.WRONG_LEDGER),
        "silent_stalls": report.harmed(Harm.SILENT_STALL),
        "dead_ends": report.harmed(Harm.DEAD_END),
    }


def _statements(stated: Acceptance) -> dict[str, Any]:
    texts = {
        name: value or None for name, value in asdict(stated).items() if isinstance(value, str)
    }
    return texts | {
        "dependencies": list(stated.dependencies),
        "hazards": list(stated.hazards),
        "accept": [{"id": key, "reason": reason} for key, reason in stated.accept.items()],
    }


def _result(result: Result) -> dict[str, Any]:
    return {
        "id": result.id,
        "failures": [
            {"kind": str(failure.kind), "target": failure.target or None, "text": failure.text}
            for failure in result.failures
        ],
        "step": result.step,
        "outcome": str(result.outcome),
        "trap": result.trap and asdict(result.trap) | {"line": result.trap.line or None},
        "harms": [str(harm) for harm in result.harms],
        "story": result.story or None,
        "advice": result.advice or None,
        "unavoidable": result.unavoidable,
        "accepted": result.accepted or None,
    }
