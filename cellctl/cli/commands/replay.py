"""`replay`."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from functools import cache
from typing import Any

from cellctl.cli.journals import open_journal, read_recording
from cellctl.cli.printing import counted, local_time, plain, print_json, prints_aside
from cellctl.config import load_map
from cellctl.journal import PrunedError, Recording, Run
from cellctl.model.errors import InputError
from cellctl.proving.narration import timeline
from cellctl.proving.replay import Difference, Logic, Replay, logic_for, recorded_map
from cellctl.proving.replay.carrying_on import CarryingOn


def replay(args: Namespace) -> int:
    if args.simulate and args.all:
        raise InputError("--simulate carries one cycle on, so it does not go with --all.")
    cellmap = load_map(args.map) if args.map else None
    changes: dict[str, None] = {}

    @cache
    def logic_of(run: Run) -> Logic:
        logic = logic_for(run, cellmap)
        changes.update(dict.fromkeys(logic.changes))
        return logic

    count, differences, simulated = 0, dict[int, Difference](), dict[str, Any]()
    pruned = 0
    with prints_aside(args.json):
        for recording in _recordings(args):
            if recording is None:
                pruned += 1
                continue
            count += 1
            if not (args.all or args.json):
                _tell(recording)
            with closing(Replay(recording, logic_of(recording.run))) as replayed:
                if difference := replayed.run():
                    differences[recording.cycle.id] = difference
                if args.simulate and difference and replayed.steps and not difference.timing_only:
                    simulated = _carry_on(replayed)
    if args.json:
        listed = [{"cycle": cycle, **asdict(found)} for cycle, found in differences.items()]
        counts = {"cycles": count, "identical": count - len(differences), "pruned": pruned}
        more = {"simulated": simulated} if simulated else {}
        print_json(counts | {"differences": listed, "changes": list(changes)} | more)
    else:
        skipped = [f"skipped {counted(pruned, 'pruned cycle')}"] if pruned else []
        _conclude(count, differences, simulated, [*changes, *skipped])
    return 0 if all(found.timing_only for found in differences.values()) else 1


def _recordings(args: Namespace) -> Iterator[Recording | None]:
    """Among all cycles, None stands for one that was pruned."""
    if not args.all:
        yield read_recording(args, args.cycle)
        return
    with open_journal(args) as journal:
        if not (cycles := journal.cycles()):
            raise InputError(f"{args.db} has no cycles to replay.")
        for cycle in cycles:
            try:
                yield None if cycle.pruned else journal.recording(cycle.id)
            except PrunedError:  # since it was listed
                yield None


def _tell(recording: Recording) -> None:
    cycle, cellmap = recording.cycle, recorded_map(recording.run)
    began = local_time(cycle.started_at)
    print(plain(f"Cycle {cycle.id} of {cellmap.cell}, {began}: {cycle.outcome or 'not ended'}"))
    if recording.has_gap:
        print("It has a gap: steps were dropped while the journal could not be written.")
    _print_timeline(timeline(recording, cellmap))


def _print_timeline(lines: Iterable[tuple[float, str]]) -> None:
    for at_s, text in lines:
        print(f"{at_s:9.3f}  {plain(text)}")


def _carry_on(replayed: Replay) -> dict[str, Any]:
    bench = CarryingOn(replayed)
    lines = list(bench.timeline())
    status = bench.status
    return {
        "timeline": lines,
        "outcome": bench.outcome or f"{status.state}: {status.waiting_for}",
        "faults": [fault.code for fault in bench.faults],
        "damage": bench.world.damage,
    }


def _conclude(
    count: int, differences: dict[int, Difference], simulated: dict[str, Any], notes: Iterable[str]
) -> None:
    for cycle, difference in differences.items():
        print(*map(plain, f"Cycle {cycle} {difference}".split("\n")), sep="\n")
    if simulated:
        print("From there on, simulated:")
        _print_timeline(simulated["timeline"])
        for damage in simulated["damage"]:
            print(plain(f"Simulated damage: {damage}."))
        print(plain(f"Simulated outcome: {simulated['outcome']}"))
    for note in notes:
        print(plain(f"Note: {note}."))
    apart = sum(difference.timing_only for difference in differences.values())
    same = f", and {apart} made the same decisions a reading apart" if apart else ""
    print(f"{count - len(differences)} of {count} replayed identically{same}.")
