"""Small projects to run commands on. Their time limits allow for a busy machine."""

from textwrap import dedent

from ruamel.yaml import YAML

from cellctl.examples.catalogue import DEFAULT, EXAMPLES
from tests.cli.processes import free_ports

# Strikes as the second cycle loads the right nest, and so traps the third.
LEFT_PART_GOES = {"kind": "part_missing", "target": "fixture.left", "after_loads": 2}

PLAIN_MAP = """\
version: 1
cell: lathe-1
program: program.py:main
devices:
  plc: {{driver: modbus, host: 127.0.0.1, port: {port}, stale_ms: 10000}}
inputs:
  nest_prox: {{device: plc, address: "discrete:0", label: PX101 left nest}}
  door_open: {{device: plc, address: "discrete:1"}}
  jaw_mm: {{device: plc, address: "input:4", type: int16, scale: 0.01}}
outputs:
  grip: {{device: plc, address: "coil:0", on_stop: keep}}
  permit: {{device: plc, address: "coil:1", on_stop: off}}
"""

PLAIN_PROGRAM = """\
from cellctl import Cell, checks

async def main(cell: Cell) -> None:
    await cell.wait(checks.on("nest_prox"))
    await cell.ensure(checks.off("door_open"), within_ms=200)
    await cell.set("permit", True)
"""


def plain_cell(folder, *, program=PLAIN_PROGRAM, more="", hook=None, port=None):
    """Write a cell with no robot and no stations, and return the path of its map."""
    (folder / "program.py").write_text(dedent(program))
    if hook:
        (folder / "hook.py").write_text(dedent(hook))
        more += "sim: {hook: hook.py:setup}\n"
    path = folder / "io_map.yaml"
    path.write_text(PLAIN_MAP.format(port=port or free_ports(1)[0]) + more)
    return path


def two_nest_cell(folder, **options):
    return example_cell(folder, DEFAULT, **options)


def example_cell(folder, example, *, failures=(), program=None, **sim):
    """Write an example's cell with a quick robot and only these failures, and return its map."""
    yaml = YAML(typ="safe")
    cell = yaml.load(EXAMPLES[example].io_map)
    devices = cell["devices"].values()
    for device, port in zip(devices, free_ports(len(devices)), strict=True):
        where = {"url": f"opc.tcp://127.0.0.1:{port}"} if "url" in device else {"port": port}
        device.update(where, stale_ms=10_000)
    cell["heartbeat"]["timeout_ms"] = cell["robot"]["answer_ms"] = 20_000
    clamps = [station["clamp"] for station in cell["stations"].values() if "clamp" in station]
    doors = [machine["door"] for machine in cell.get("machines", {}).values()]
    for mover in [*cell["grippers"].values(), *clamps, *doors]:
        mover["travel_ms"] = 20_000
    delays = dict.fromkeys(["move_ms", "straight_ms", "jaws_ms", "arrive_ms", "leave_ms"], 20)
    cell["sim"].update(delays, failures=list(failures), **sim)
    if program:
        (folder / "program.py").write_text(dedent(program))
        cell["program"] = "program.py:main"
    path = folder / "io_map.yaml"
    yaml.dump(cell, path)
    return path
