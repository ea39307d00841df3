"""Measures time and memory, and prints the ratios."""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Mapping

RUNS = 3
# A call that takes fewer seconds than this is repeated until it has taken as long.
QUICK_SECONDS = 0.02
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


def warm(work: Callable[[], object]) -> float:
    """The best time of a call. A quick one is repeated, as its first time says little."""
    if (first := timed(work)) > QUICK_SECONDS:
        return min(first, *(timed(work) for _ in range(RUNS - 1)))
    count = int(QUICK_SECONDS / first) + 1
    return min(timeit.repeat(work, number=count, repeat=RUNS)) / count


def report(
    name: str, ours: float | Mapping[str, float], peer_work: Mapping[str, Callable[[], object]]
) -> float:
    """Every peer runs once, and the fastest as often as nnksc did. Returns that one's time.

    `ours` may have a time for each way of calling nnksc.
    """
    times = {peer: timed(work) for peer, work in peer_work.items()}
    least = min(times.values())
    times |= {
        peer: warm(peer_work[peer])
        for peer, seconds in times.items()
        if seconds == least or seconds <= QUICK_SECONDS
    }
    ranked = sorted(times, key=times.__getitem__)
    for way, seconds in (ours if isinstance(ours, Mapping) else {"": ours}).items():
        ratios = ", ".join(f"{peer} {times[peer] / seconds:.1f}×" for peer in ranked)
        print(f"  {name:<36}{way:<9}{seconds:9.3g} s   {ratios}", flush=True)
    return times[ranked[0]]


def peak_megabytes(command: list[str]) -> float:
    done = subprocess.run(
        [sys.executable, "-c", PEAK_MEMORY, *command], capture_output=True, check=True
    )
    return int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e6
