"""Measures time and memory, and prints the ratios."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping

RUNS = 3
# A child's peak memory starts at its parent's, so a bare interpreter has to stand between.
PEAK_MEMORY = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(measure: Callable[[], float]) -> float:
    return min(measure() for _ in range(RUNS))


def report(name: str, ours: float, peer_work: Mapping[str, Callable[[], object]]) -> float:
    """Every peer runs once, and the fastest as often as nnksc did. Returns that one's time."""
    times = {peer: timed(work) for peer, work in peer_work.items()}
    fastest = min(times, key=times.__getitem__)
    times[fastest] = min(times[fastest], *(timed(peer_work[fastest]) for _ in range(RUNS - 1)))
    ratios = [f"{peer} {times[peer] / ours:.1f}×" for peer in sorted(times, key=times.__getitem__)]
    print(f"  {name:<32}{ours:8.4f} s   {', '.join(ratios)}", flush=True)
    return times[fastest]


def peak_megabytes(command: list[str]) -> float:
    done = subprocess.run(
        [sys.executable, "-c", PEAK_MEMORY, *command], capture_output=True, check=True
    )
    return int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e6
