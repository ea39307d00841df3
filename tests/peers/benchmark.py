"""Times nnksc and its peers on the same input, and prints how many times faster nnksc is."""

import argparse
import functools
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.datasets import load_from_ts_file

import association
import baselines
import distances
import features
import occurrences
import peers
import permutations
import readers
import sensors
import significance
import storage
from study import PLAIN, Array, Shape, Study, write_ts, z_scores
from timing import best, peak_megabytes, report, timed

BASELINE_SHAPES = [
    Shape(180, 30, 30, 3, classes=12),
    Shape(600, 30, 30, 3, classes=25),
    Shape(600, 30, 30, 3, classes=4),
    Shape(4000, 30, 30, 3, classes=25),
    Shape(4000, 30, 30, 3, classes=4),
]
WHOLE_RUN_SHAPE = Shape(575, 144, 144, 9)
# No two pairs have the same 2α + β, so all 75 points are trained.
GRID = {
    "model.alpha": [0.1, 0.25, 0.5, 1, 2],
    "model.beta": [0.01, 0.12, 0.53, 1.04, 5],
    "model.sparsity": [2, 4, 8],
}


def whole_run(folder: Path, files: list[Path]) -> None:
    print("A whole run (paper preset, one split, one thread) against the peer's matrix alone")
    files = files or [write_ts(folder / "data.ts", WHOLE_RUN_SHAPE.series())]
    settings: dict[str, object] = {"preset": "paper", "evaluate.repeats": 1}
    study = Study(folder, files, settings)
    run = functools.partial(study.call, "run", "--threads", "1")

    def cold() -> float:
        study.clear()
        return timed(run)

    first = best(cold)
    second = best(lambda: timed(run))
    series = z_scores([case.T for file in files for case in load_from_ts_file(str(file))[0]])
    theirs = report("cold", first, {"dtaidistance": lambda: peers.dtaidistance(series, None)})
    print(f"  {'cached':<32}{second:8.3f} s   cold {first / second:.0f}×")
    axes = {f"sweep.{key}": values for key, values in GRID.items()}
    swept = Study(folder, files, {**settings, **axes})

    def cold_sweep() -> float:
        swept.clear()
        return timed(lambda: swept.call("sweep", "--threads", "1"))

    seconds = best(cold_sweep)
    print(
        f"  {'cold sweep of 75 points':<32}{seconds:8.3f} s   dtaidistance {theirs / seconds:.1f}×"
    )
    study.clear()
    peak = peak_megabytes(study.command("run", "--threads", "1"))
    print(f"  {'peak memory':<32}{peak:8.0f} MB")


def reading(folder: Path) -> None:
    print("The ingest stage, hashing and storing included, on one thread")
    for number, shape in enumerate([WHOLE_RUN_SHAPE, Shape(20, 20_000, 20_000, 30)]):
        series = shape.series()
        takes = folder / f"takes{number}"
        archive = write_ts(folder / "data.ts", series)
        ours = best(functools.partial(Study(folder, [archive], {}).seconds, "ingest"))
        load = functools.partial(load_from_ts_file, str(archive))
        report(f".ts, {shape.count} of {shape}", ours, {"aeon": load})

        takes.mkdir()
        paths = [takes / f"{position}.csv" for position in range(shape.count)]
        for path, values in zip(paths, series, strict=True):
            pd.DataFrame(values).add_prefix("c").to_csv(path, index=False)
        ours = best(functools.partial(Study(folder, [takes], {}).seconds, "ingest"))
        loadtxt = functools.partial(np.loadtxt, delimiter=",", skiprows=1)
        reads = {"pandas": pd.read_csv, "numpy": loadtxt}
        work = {name: reader_of_all(read, paths) for name, read in reads.items()}
        report(f"CSV, {shape.count} of {shape}", ours, work)


def reader_of_all(read: Callable[[Path], object], paths: list[Path]) -> Callable[[], object]:
    return lambda: [read(path) for path in paths]


def decompose_with_numpy(distances: Array) -> Array:
    sigma = 2 * (distances.sum() / (distances.size - len(distances))) ** 2
    return np.asarray(np.linalg.eigh(np.exp(-(distances**2) / sigma))[1])


def gram(folder: Path) -> None:
    print("The Gram stage, reading and storing included, on one thread")
    for count in (600, 4000):
        data = write_ts(folder / "data.ts", Shape(count, 12, 12, 3).series())
        study = Study(folder, [data], PLAIN | {"evaluate.repeats": 1, "gram.sigma_scale": 1})
        rows = len(study.matrix("gram"))
        clip = functools.partial(decompose_with_numpy, study.matrix("distances")[:rows, :rows])
        ours = best(functools.partial(study.seconds, "gram"))
        report(f"{rows} training rows", ours, {"numpy": clip})


def classifiers(folder: Path, files: list[Path]) -> None:
    print("Each baseline on a given Gram matrix: fit, then predict the tune and test rows")
    walks = [
        [write_ts(folder / f"{number}.ts", shape.series(), shape.classes)]
        for number, shape in enumerate(BASELINE_SHAPES)
    ]
    for data in [*walks, files] if files else walks:
        study = Study(folder, data, {"preset": "paper", "evaluate.repeats": 1})
        split = baselines.Split(study, 1)
        for name, peer in baselines.PEERS.items():
            ours = best(functools.partial(baselines.seconds, study, name))
            title = f"{name}, {len(split.kernel)} in {len(set(split.labels))}"
            report(title, ours, {peer.__name__: functools.partial(peer, split)})


def importing(folder: Path) -> None:
    print("Importing a matrix, checking and storing included, on one thread")
    for size in (300, 3000):
        points = np.random.default_rng(0).normal(size=(size, 1))
        matrix = np.abs(points - points.T)
        npy, csv = folder / "matrix.npy", folder / "matrix.csv"
        np.save(npy, matrix)
        pd.DataFrame(matrix).to_csv(csv, index=False, header=False)
        by_file: dict[Path, dict[str, Callable[[Path], object]]] = {
            npy: {"numpy": np.load},
            csv: {
                "numpy": functools.partial(np.loadtxt, delimiter=","),
                "pandas": functools.partial(pd.read_csv, header=None),
            },
        }
        for file, reads in by_file.items():
            keys: dict[str, object] = {"distance.import": str(file), "distance.values": "distance"}
            ours = best(functools.partial(Study(folder, [], keys).seconds, "ingest"))
            work = {name: checked_reader(read, file) for name, read in reads.items()}
            report(f"{file.suffix}, {size} rows", ours, work)


def checked_reader(read: Callable[[Path], object], path: Path) -> Callable[[], object]:
    def work() -> bool:
        matrix = np.asarray(read(path))
        return bool(
            np.isfinite(matrix).all() and matrix.min() >= 0 and np.allclose(matrix, matrix.T)
        )

    return work


def main(folder: Path) -> None:
    parts: dict[str, Callable[[], None]] = {
        "distances": lambda: distances.benchmark(folder, distances.HEADLINES),
        "awkward": lambda: distances.benchmark(folder, distances.AWKWARD),
        "pairs": distances.pairs_and_queries,
        "run": lambda: whole_run(folder, arguments.data),
        "formats": lambda: readers.benchmark(folder),
        "reading": lambda: reading(folder),
        "sensors": lambda: sensors.benchmark(folder),
        "gram": lambda: gram(folder),
        "baselines": lambda: classifiers(folder, arguments.data),
        "import": lambda: importing(folder),
        "segments": lambda: features.segments(folder),
        "training": lambda: features.training(folder),
        "permutations": lambda: permutations.benchmark(folder),
        "compare": lambda: significance.benchmark(folder),
        "using": lambda: features.using(folder),
        "occurrences": lambda: occurrences.benchmark(folder),
        "queries": lambda: occurrences.many_queries(folder),
        "writing": lambda: features.writing(folder),
        "growth": lambda: features.growth(folder),
        "association": lambda: association.benchmark(folder),
        "storage": lambda: storage.benchmark(folder),
    }
    parser = argparse.ArgumentParser(prog="tests/peers/run benchmark", description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    parser.add_argument(
        "--data",
        nargs="+",
        type=Path,
        default=[],
        help="labelled .ts files for the whole run and the baselines",
    )
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    for name in arguments.only or parts:
        parts[name]()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
