"""Holds distances, baselines and exported files against the tools that users know."""

import argparse
import functools
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import baselines
import events
import occurrences
import peers
import readers
import scores
import sensors
import significance
import storage
from study import Array, Shape, Study, write_ts, z_scores

TOLERANCE = 1e-9
SHIPPED = Path(__file__).resolve().parents[2] / "data"
# Warping, normalisation, and an offset that makes inner products lose digits.
VIEWS = [
    ("dependent", "none", 0.0),
    ("dependent", "none", 500.0),
    ("dependent", "none", 1e6),
    ("dependent", "zscore", 0.0),
    ("independent", "none", 0.0),
]


@functools.cache
def levels() -> list[str]:
    """The SIMD levels, which the binary names when it is asked for one that it lacks."""
    call = [os.environ["NNKSC"], "run", "-", "--simd", "list"]
    message = subprocess.run(call, capture_output=True, text=True, check=False).stderr
    return message.split("this processor has ")[1].splitlines()[0].split(", ")


def expected(peer: peers.Peer, series: list[Array], radius: int | None, warping: str) -> Array:
    if warping == "dependent":
        return peer(series, radius)
    channels = range(series[0].shape[1])
    costs = [peer([case[:, [channel]] for case in series], radius) ** 2 for channel in channels]
    return np.asarray(np.sqrt(np.sum(costs, axis=0)))


def distances(folder: Path) -> list[bool]:
    checks = []
    worst = 0.0
    cases = itertools.product([50, 7], [1, 3, 20], [None, 0, 6], VIEWS)
    for seed, (shortest, channels, radius, (warping, normalize, offset)) in enumerate(cases):
        shape = Shape(19, shortest, 50, channels, radius)
        series = [one + offset for one in shape.series(seed)]
        view = {"radius": radius, "warping": warping, "normalize": normalize}
        settings: dict[str, object] = {f"distance.{key}": value for key, value in view.items()}
        study = Study(folder, [write_ts(folder / "data.ts", series)], settings)
        ours = {
            level: study.matrix("distances", "--simd", level, "--force", "distance")
            for level in levels()
        }
        prepared = z_scores(series) if normalize == "zscore" else series
        for peer in (peers.dtaidistance, peers.tslearn):
            theirs = expected(peer, prepared, radius, warping)
            for level, matrix in ours.items():
                error = float(np.max(np.abs(matrix - theirs) / np.where(theirs > 0, theirs, 1)))
                worst = max(worst, error)
                checks.append(error <= TOLERANCE)
                if not checks[-1]:
                    print(f"{shape}, {view}, +{offset}, {level}: {error:.1e} off {peer.__name__}")
    print(f"levels: {', '.join(levels())}; largest relative difference: {worst:.1e}")
    return checks


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="tests/peers/run agreement", description=__doc__)
    parser.add_argument(
        "--data",
        nargs="+",
        type=Path,
        help="labelled .ts files: check just the baselines, on these",
    )
    parser.add_argument(
        "--files",
        nargs="+",
        type=Path,
        help="BVH, AMC, C3D or archive files: check just that they are read alike",
    )
    arguments = parser.parse_args()
    if arguments.data:
        checks = baselines.agreement(folder, arguments.data)
    elif arguments.files:
        checks = [readers.agrees(path) for path in arguments.files]
    else:
        checks = distances(folder) + storage.agreement(folder) + readers.agreement(folder)
        checks += sensors.agreement(folder) + scores.agreement(folder)
        checks += significance.agreement(folder) + events.agreement(folder)
        checks += occurrences.agreement(folder)
        for name in ("BasicMotions", "JapaneseVowels"):
            checks += baselines.agreement(folder, sorted((SHIPPED / name).glob("*.ts")))
    print(f"{checks.count(True)} passed, {checks.count(False)} failed")
    return int(not all(checks))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
