"""Times rivals in turn, so that a busy moment slows them all."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """Two costs of one job. `target` is the least that theirs may be as a multiple of ours."""

    work: str
    ours: float
    rival: str
    theirs: float
    target: float | None = None
    unit: str = "s"

    def markdown(self, with_target: bool) -> str:
        costs = [_spelled(cost, self.unit) for cost in (self.ours, self.theirs)]
        if self.rival == "the bound" and not with_target:
            return f"| {self.work} | {costs[0]} | | |"
        ratio = self.theirs / self.ours
        is_bound = self.target is not None and self.target < 1
        result = f"{1 / ratio:.2f}x its cost" if is_bound or ratio < 1 else f"{ratio:.1f}x better"
        target = ""
        if self.target:
            target = f"at most {1 / self.target:.3g}x" if is_bound else f"{self.target:g}x"
            target += "" if ratio >= self.target else " (**missed**)"
        row = f"| {self.work} | {costs[0]} | {self.rival}: {costs[1]} | {result} |"
        return row + f" {target} |" * with_target


def _spelled(cost: float, unit: str) -> str:
    scales = {
        "s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
        "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "KB"), (1, "B")],
    }[unit]
    scale, name = next((entry for entry in scales if cost >= entry[0]), scales[-1])
    return f"{cost / scale:.3g} {name}"


def race(*jobs: Callable[[], object], rounds: int = 9, per: int = 1) -> list[float]:
    """The best time of each job, in seconds for each of `per` items."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            gc.disable()
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
            gc.enable()
    return [seconds / per for seconds in best]


def in_fresh_process(code: str) -> float:
    """The number that the code prints. `resident()` gives it the process's memory in bytes."""
    prelude = "def resident(): return int(open('/proc/self/statm').read().split()[1]) * 4096\n"
    command = [sys.executable, "-c", prelude + code]
    return float(subprocess.check_output(command, cwd=Path(__file__).parent))
