"""Times the default model beside a warm MiniRocket. Each fits, and then predicts as many."""

import argparse
import functools
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from nnksc import NNKSCClassifier
from threadpoolctl import threadpool_limits

from features import Halves
from study import Shape
from timing import timed

# Training recordings, frames and channels.
SIZES = [
    (60, 100, 6),
    (500, 100, 6),
    (2000, 100, 6),
    (1000, 30, 1),
    (4500, 64, 3),
    (300, 80, 60),
    (100, 100, 150),
    (60, 3000, 3),
]
LARGEST = (20_000, 30, 1)
CLASSES = 10
# A run that takes fewer seconds than this is made twice, and the better one counts.
REPEATED_BELOW = 2.0


def seconds(measure: Callable[[], float]) -> float:
    first = measure()
    return min(first, measure()) if first < REPEATED_BELOW else first


def ratios(halves: Halves, threads: int) -> list[float]:
    """MiniRocket's time over the command's, and over Python's."""
    with threadpool_limits(threads):
        peer = functools.partial(MiniRocketClassifier, n_jobs=threads)
        peer().fit(halves.train[:20], halves.labels[:20] % 2).predict(halves.test[:2])
        theirs = seconds(lambda: timed(lambda: halves.classify(peer)))
    command = seconds(lambda: halves.cold("run", threads=threads))
    model = functools.partial(NNKSCClassifier, threads=threads)
    python = seconds(lambda: timed(lambda: halves.classify(model)))
    print(
        f"{halves.name:<28}{threads:8}{theirs:12.2f}{command:9.2f}{theirs / command:6.1f}×"
        f"{python:9.2f}{theirs / python:6.1f}×",
        flush=True,
    )
    return [theirs / command, theirs / python]


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run sizes", description=__doc__)
    parser.add_argument("--largest", action="store_true", help="also train on 20,000 recordings")
    sizes = SIZES + [LARGEST] * parser.parse_args().largest
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    print(f"{'seconds':<28}{'threads':>8}{'MiniRocket':>12}{'command':>16}{'Python':>16}")
    found = []
    for count, frames, channels in sizes:
        halves = Halves(scratch, Shape(2 * count, frames, frames, channels, classes=CLASSES))
        found += [ratios(halves, threads) for threads in (1, 2)]
    command, python = np.exp(np.log(found).mean(0))
    print(f"geometric mean: the command {command:.1f}×, Python {python:.1f}×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
