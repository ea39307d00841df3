"""DTW through each interface, beside the peers' bare calls."""

import functools
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import nnksc
import numpy as np
import tsdistances
from aeon.distances import dtw_distance, dtw_pairwise_distance
from dtaidistance import dtw, dtw_ndim

import peers
from study import PLAIN, Array, Shape, Study, write_ts
from timing import best, report, timed, warm

HEADLINES = [Shape(300, 256, 256, 1), Shape(300, 144, 144, 9), Shape(200, 200, 200, 60)]
AWKWARD = [
    Shape(200, 400, 400, 3, radius=40),
    Shape(3, 10_000, 10_000, 1),
    Shape(4, 5000, 5000, 6),
    Shape(3000, 8, 8, 2),
    Shape(3000, 5, 5, 1),
    Shape(300, 2000, 2000, 1, radius=1),
    Shape(300, 1000, 1000, 3, radius=2),
    Shape(50, 10, 1000, 3),
    Shape(150, 100, 100, 7),
    Shape(60, 100, 100, 131),
]
# Frames and channels.
PAIRS = [(8, 1), (25, 3), (100, 1), (100, 6), (200, 60), (5000, 3)]
QUERIES = [Shape(20_000, 12, 12, 2), Shape(2000, 150, 150, 6)]


def benchmark(folder: Path, shapes: list[Shape]) -> None:
    print("DTW on one thread: the whole process, its distance stage with storing, and dtw_matrix")
    if shapes == HEADLINES:
        subprocess.run(Path(os.environ["NNKSC"]).with_name("examples") / "peak", check=True)
    for shape in shapes:
        series, radius = shape.series(), shape.radius
        keys = PLAIN | {"distance.radius": radius}
        study = Study(folder, [write_ts(folder / "data.ts", series)], keys)
        call = functools.partial(
            nnksc.dtw_matrix, [case.T for case in series], radius=radius, threads=1
        )
        ours = {"process": best(functools.partial(cold, study)), "Python": warm(call)}
        exact = call()
        if shapes == HEADLINES:
            ours["stage"] = best(functools.partial(study.seconds, "distance", 1))
            two_threads = best(functools.partial(study.seconds, "distance", 2))
            single = functools.partial(call, precision="f32")
            ours["f32"] = warm(single)
            error = np.max(np.abs(single() - exact) / np.maximum(exact, 1e-300))
            print(f"  two threads {ours['stage'] / two_threads:.2f}×; f32 is within {error:.0e}")
        work: dict[str, Callable[[], object]] = {}
        probes = {}
        few = series[: max(2, shape.count // 16)]
        for peer in peers.able_to_do(shape):
            # This also compiles the peers that need it.
            if not np.allclose(peer(series[:2], radius), exact[:2, :2], rtol=1e-9, atol=0):
                print(f"  ({peer.__name__} gives other distances for {shape})")
            probes[peer] = timed(functools.partial(peer, few, radius))
        # Only the fastest do the whole matrix, as some would take minutes.
        for peer, seconds in probes.items():
            if seconds < 1.3 * min(probes.values()):
                work[peer.__name__] = functools.partial(peer, series, radius)
        report(f"{shape.count} of {shape}", ours, work)


def cold(study: Study) -> float:
    study.clear()
    return timed(lambda: study.call("run", "--until", "distance", "--threads", "1"))


def one_pair(a: Array, b: Array) -> None:
    a_channels, b_channels = np.ascontiguousarray(a.T), np.ascontiguousarray(b.T)
    work: dict[str, Callable[[], object]] = {
        "aeon": functools.partial(dtw_distance, a_channels, b_channels),
        "dtaidistance": functools.partial(dtw_ndim.distance_fast, a, b),
    }
    if a.shape[1] == 1:
        work["dtaidistance"] = functools.partial(dtw.distance_fast, a_channels[0], b_channels[0])
        work["tsdistances"] = functools.partial(
            tsdistances.dtw_distance, a_channels, b_channels, par=False
        )
    ours = functools.partial(nnksc.dtw_matrix, a_channels[None], b_channels[None], threads=1)
    work["aeon"]()
    report(f"one pair of {len(a)} × {a.shape[1]}", warm(ours), work)


def pairs_and_queries() -> None:
    print("dtw_matrix on one thread")
    for frames, channels in PAIRS:
        one_pair(*Shape(2, frames, frames, channels).series())
    for shape in QUERIES:
        series = np.stack(shape.series())
        cases = np.ascontiguousarray(series.transpose(0, 2, 1))
        block = ((0, 1), (1, len(series)))
        dtw_pairwise_distance(cases[:1], cases[1:3])
        work: dict[str, Callable[[], object]] = {
            "aeon": functools.partial(dtw_pairwise_distance, cases[:1], cases[1:]),
            "dtaidistance": functools.partial(
                dtw_ndim.distance_matrix_fast, series, block=block, compact=True, parallel=False
            ),
        }
        ours = warm(functools.partial(nnksc.dtw_matrix, cases[:1], cases[1:], threads=1))
        report(f"one against {shape.count} of {shape}", ours, work)
