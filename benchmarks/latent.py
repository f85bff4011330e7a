"""The tending cell's latent failures and their pairs, with and without the proof on air.

All figures are simulated.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from cellctl.config import load_map
from cellctl.examples.catalogue import EXAMPLES
from cellctl.proving.trials.results import Outcome
from cellctl.proving.trials.trial import Trial

TENDING = EXAMPLES["tending"]


def report_on(title: str, program: str) -> None:
    text = TENDING.map_text(None).replace("cellctl.examples.tending.program", "program.py")
    with TemporaryDirectory() as folder:
        Path(folder, "io_map.yaml").write_text(text, encoding="utf-8")
        Path(folder, "program.py").write_text(program, encoding="utf-8")
        trial = Trial(load_map(Path(folder, "io_map.yaml")), seed=1)
        singles = trial.run(trial.singles(), None, lambda *_: None, complete=True)
        pairs = trial.run(trial.pairs(singles), None, lambda *_: None, complete=False)
    fired = len(pairs.results) - pairs.count(Outcome.UNFIRED)
    print(f"{title}: {len(singles.misses)} single failures missed; cycle {singles.cycle_ms} ms")
    print(f"  Latent: {'; '.join(failure.text for failure in singles.latent)}")
    print(f"  {fired} pairs, {len(pairs.misses)} missed")
    missed = Counter(" and ".join(each.text for each in miss.failures) for miss in pairs.misses)
    for what, count in missed.items():
        print(f"    {count}: {what}", flush=True)


if __name__ == "__main__":
    proved = (TENDING.folder / "program.py").read_text(encoding="utf-8")
    report_on("With prove_grippers", proved)
    report_on("Without", proved.partition("    await prove_grippers(")[0])
