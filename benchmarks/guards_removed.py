"""Takes each ensure and watch out of `unload` and `load` in turn, and reports what a trial sees.

The cell is the gantry example, with a `seated` sensor in each nest and no proof on air.
All figures are simulated.
"""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.proving.trials.results import Outcome, Result
from cellctl.proving.trials.trial import Trial
from cellctl.sequences import loading, unloading

GUARDS = ("await cell.ensure", "async with cell.watching")
TRIED = ("_reach", "unload", "load")
LATER_MS = 50


def main() -> None:
    library = inspect.getsource(unloading) + inspect.getsource(loading)
    whole = trial_of(library)
    print(f"With every guard: {len(whole)} scenarios, {missed(whole)} missed\n")
    print("| Guard removed | Missed | Caught later | Caught at another step |\n|---|---|---|---|")
    for name, source in without_each_guard(library):
        results = trial_of(source)
        pairs = [(whole[key].trap, result.trap) for key, result in results.items()]
        caught = [(before, now) for before, now in pairs if before]
        later = sum(now is None or now.after_ms > was.after_ms + LATER_MS for was, now in caught)
        elsewhere = sum(now is not None and now.step != was.step for was, now in caught)
        print(f"| {name} | {missed(results)} | {later} | {elsewhere} |", flush=True)


def missed(results: dict[str, Result]) -> int:
    return sum(result.outcome is Outcome.MISSED for result in results.values())


def without_each_guard(source: str) -> Iterator[tuple[str, str]]:
    for index in range(len(guards_in(ast.parse(source)))):
        tree = ast.parse(source)
        function, block, guard = guards_in(tree)[index]
        block[block.index(guard) : block.index(guard) + 1] = getattr(guard, "body", [])
        call = ast.unparse(guard).splitlines()[0].partition("cell.")[2].rstrip(":")
        yield f"`{function.replace('_reach', 'unload')}`: `{call}`", ast.unparse(tree)


def guards_in(tree: ast.Module) -> list[tuple[str, list[ast.stmt], ast.stmt]]:
    functions = {f.name: f for f in tree.body if isinstance(f, ast.AsyncFunctionDef)}
    found = [
        (name, parent.body, node)
        for name in TRIED
        for parent in ast.walk(functions[name])
        if isinstance(parent, ast.AsyncFunctionDef | ast.AsyncWith)
        for node in parent.body
        if ast.unparse(node).startswith(GUARDS)
    ]
    return sorted(found, key=lambda item: (TRIED.index(item[0]), item[2].lineno))


def trial_of(library: str) -> dict[str, Result]:
    example = EXAMPLES["gantry"]
    text = example.map_text(None).replace("cellctl.examples.gantry.program", "program.py")
    for offset, nest in enumerate(("pick", "place"), start=10):
        wire = f'  {nest}_seat: {{device: plc, address: "discrete:{offset}", debounce_ms: 20}}\n'
        text = text.replace("inputs:\n", f"inputs:\n{wire}")
        text = text.replace(
            f"present: {nest}_prox", f"present: {nest}_prox\n    seated: {nest}_seat"
        )
    program = (example.folder / "program.py").read_text(encoding="utf-8")
    program = program.replace("await prove_grippers(cell, every=10)", "")
    program = program.replace("prove_grippers, ", "")
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "io_map.yaml").write_text(text, encoding="utf-8")
        (folder / "library.py").write_text(library, encoding="utf-8")
        (folder / "program.py").write_text(
            program.replace("cellctl.sequences", "library"), encoding="utf-8"
        )
        trial = Trial(load_map(folder / "io_map.yaml"), seed=1)
        report = trial.run(trial.singles(), None, lambda *_: None, complete=True)
    return {result.id: result for result in report.results}


if __name__ == "__main__":
    main()
