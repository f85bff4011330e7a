"""`export`."""

import os
from argparse import Namespace
from pathlib import Path, PureWindowsPath

from cellctl.cli.journals import read_recording
from cellctl.cli.printing import plain
from cellctl.config import load_map
from cellctl.files.drafts import failing_as
from cellctl.journal import Recording
from cellctl.model.errors import InputError
from cellctl.proving.replay.regression import source_of_test
from cellctl.proving.replay.sharing import shareable
from cellctl.proving.replay.waveforms import as_vcd
from cellctl.recording import files

_ENDINGS = (".cycle", ".py", ".vcd")


def export(args: Namespace) -> int:
    if (ending := args.file.suffix.lower()) not in _ENDINGS:
        endings = ", ".join(_ENDINGS)
        raise InputError(f"{args.file}: the name's ending says what to write: {endings}.")
    recording = shareable(read_recording(args, args.cycle))
    if ending == ".py":
        contents = _test(recording, args)
    elif ending == ".vcd":
        contents = {args.file: as_vcd(recording).encode()}
    else:
        contents = {args.file: files.dump(recording)}
    if taken := next((path for path in contents if path.exists() and not args.force), None):
        raise InputError(f"{taken} exists; choose another name, or add --force.")
    for path, content in contents.items():
        with failing_as(f"{path} cannot be written"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        print(plain(f"Wrote {path}"))
    if recording.has_gap:
        print("Note: the recording has a gap, so it will not replay.")
    return 0


def _test(recording: Recording, args: Namespace) -> dict[Path, bytes]:
    if recording.has_gap:
        raise InputError(f"Cycle {recording.cycle.id} has a gap, so no test of it could pass.")
    name = PureWindowsPath(recording.run.map_path).name
    folders = args.file.absolute().parents
    io_map = args.map or next((f / name for f in folders if (f / name).is_file()), None)
    if io_map is None:
        raise InputError(f"There is no {name} beside or above {args.file}; name it with --map.")
    load_map(io_map)
    try:
        relative = Path(os.path.relpath(io_map, args.file.absolute().parent))
    except ValueError:  # another drive
        relative = io_map.absolute()
    cycle_file = args.file.with_suffix(".cycle")
    source = source_of_test(recording, cycle_file.name, relative.as_posix())
    return {cycle_file: files.dump(recording), args.file: source.encode()}
