"""How CPU, memory and load time follow the size of the map."""

import time
import timeit
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.speed.cells import handshake_map
from benchmarks.speed.device import device
from benchmarks.speed.figures import Figure, Setting
from benchmarks.speed.processes import cpu_percent, peer, resident_mb, service
from cellctl.config import load_map

BITS, FEW_BITS = 2000, 64
ROUND_S = 1.5
LINEAR = 11  # ten times, and a tenth for the noise in a ratio of two timings


def cpu(setting: Setting) -> Iterator[Figure]:
    shares: dict[tuple[str, int, bool], list[float]] = defaultdict(list)
    folder = setting.folder
    with device() as plc:
        waits = {edges: partial(plc.observe, ROUND_S, edges=edges) for edges in (False, True)}
        for _ in range(setting.times(2)):
            with peer("pymodbus", plc.port, 5, BITS) as process:
                for edges, wait in waits.items():
                    shares["pymodbus", BITS, edges].append(cpu_percent(process, wait))
            for bits in (BITS, FEW_BITS):
                with service(handshake_map(folder, plc.port, 5, bits), folder / "cpu.db") as cell:
                    for edges, wait in waits.items():
                        shares["cellctl", bits, edges].append(cpu_percent(cell.process, wait))

    def compare(measure: str, edges: bool, rival: str, bits: int, most: float | None) -> Figure:
        ours, theirs = median(shares["cellctl", BITS, edges]), median(shares[rival, bits, edges])
        name = rival if bits == BITS else f"{rival} at {bits} bits"
        return Figure(
            measure,
            f"at most {most:.2f} x {name}" if most else "",
            f"{ours / theirs:.2f} x: {ours:.1f}% of a core against {theirs:.1f}% for {name}",
            ours <= most * theirs if most else None,
            {"cellctl": ours, name: theirs},
        )

    changing = "CPU with one of them changing, and answered"
    yield compare("CPU at 2,000 quiet bits", False, "pymodbus", BITS, 1)
    yield compare(changing, True, "pymodbus", BITS, None)
    yield compare(changing, True, "cellctl", FEW_BITS, 1.25)


def ten_times(setting: Setting) -> Iterator[Figure]:
    found: dict[tuple[str, str], list[float]] = defaultdict(list)
    with device() as plc:
        for devices in (2, 20):
            io_map = handshake_map(setting.folder, plc.port, 10, 1000, devices)
            load = partial(load_map, io_map)
            loads = max(1, 20 // devices)  # so that both are timed over as long
            took_s = timeit.repeat(load, "gc.enable()", time.process_time, repeat=2, number=loads)
            found["Load time", "s"].append(min(took_s) / loads)
            with service(io_map, setting.folder / f"size-{devices}.db") as cell:
                time.sleep(0.5)
                share = cpu_percent(cell.process, partial(plc.observe, 2, edges=False))
                found["CPU", "% of a core"].append(share)
                found["Memory", "MB"].append(resident_mb(cell.process))
    for (measure, unit), (small, large) in found.items():
        yield Figure(
            f"{measure} at 20,000 signals on 20 devices, against a tenth",
            f"linear: at most {LINEAR} x",
            f"{large / small:.1f} x: {large:.3g} against {small:.3g} {unit}".replace(" %", "%"),
            large <= LINEAR * small,
            {"small": small, "large": large},
        )
