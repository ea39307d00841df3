"""Cutting, training, using a model and writing its products, each beside a peer or a baseline.

All on one thread. The command's time is that of its whole process, unless it is called a stage.
"""

import functools
import itertools
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import ruptures
import scipy.signal
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from dtaidistance import dtw_ndim
from nnksc import NNKSC, NNKSCClassifier, dtw_matrix, repetitions
from sklearn.decomposition import MiniBatchDictionaryLearning

from study import PLAIN, Array, Shape, Study, nnksc, write_ts
from timing import best, peak_megabytes, report, timed, warm

RATE = 100
ONE_THREAD = ("--threads", "1")
# Half of each trains.
STUDIES = [Shape(100, 60, 60, 3, classes=5), Shape(1000, 100, 100, 6, classes=10)]
MANY_CLASSES = Shape(1800, 30, 30, 3, classes=300)


def activities(minutes: int) -> Array:
    """Frames × 12 channels. Every 20 s another movement begins to repeat."""
    random = np.random.default_rng(minutes)
    times = np.arange(20 * RATE)[:, None] / RATE
    draw = functools.partial(random.normal, size=12)
    parts = [
        draw() + draw() * np.sin(random.uniform(4, 9) * times + draw()) for _ in range(3 * minutes)
    ]
    return np.asarray(np.concatenate(parts) + random.normal(0, 0.1, (60 * minutes * RATE, 12)))


def changes_by_ruptures(take: Array) -> object:
    thinned = take.reshape(-1, RATE // 10, take.shape[1]).mean(1)
    scaled = (thinned - thinned.mean(0)) / thinned.std(0)
    return ruptures.KernelCPD("rbf", min_size=20).fit_predict(scaled, pen=10)


def cycles_by_scipy(take: Array) -> object:
    """Peaks of the first principal component, a period apart. It judges no cycle."""
    centred = take - take.mean(0)
    signal = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    lags = scipy.signal.correlate(signal, signal)[len(signal) - 1 :]
    periods, _ = scipy.signal.find_peaks(lags)
    return scipy.signal.find_peaks(signal, distance=0.8 * periods[0])


def segments(folder: Path) -> None:
    print("The segment stage, on a take of 12 channels at 100 Hz")
    for minutes in (2, 20):
        steady = np.tile(activities(1)[: 20 * RATE], (3 * minutes, 1))
        for by, take, peer in [
            ("changes", activities(minutes), changes_by_ruptures),
            ("cycles", steady, cycles_by_scipy),
        ]:
            np.save(folder / "take.npy", take)
            study = Study(folder, [folder / "take.npy"], {"data.rate": RATE, "segment.by": by})
            ours = best(functools.partial(study.seconds, "segment"))
            report(f"{by}, {minutes} minutes", ours, {peer.__name__: functools.partial(peer, take)})
        counted = warm(functools.partial(repetitions, np.ascontiguousarray(steady.T), RATE))
        peaks = functools.partial(cycles_by_scipy, steady)
        report(f"repetitions from Python, {minutes} minutes", counted, {"cycles_by_scipy": peaks})


class Halves:
    def __init__(self, folder: Path, shape: Shape) -> None:
        series, half = shape.series(), shape.count // 2
        self.name = f"{half} of {shape} in {shape.classes}"
        self.series = np.stack(series)
        self.labels = np.arange(half) % shape.classes
        self.train, self.test = np.split(np.ascontiguousarray(self.series.transpose(0, 2, 1)), 2)
        sides = {"train": series[:half], "test": series[half:], "one": series[half : half + 1]}
        self.files = {
            side: write_ts(folder / f"{side}.ts", cases, shape.classes)
            for side, cases in sides.items()
        }
        keys: dict[str, object] = {
            f"data.{side}": str(self.files[side]) for side in ("train", "test")
        }
        self.study = Study(folder, [], keys)

    def cold(self, command: str, *more: str, threads: int = 1) -> float:
        self.study.clear()
        return timed(lambda: self.study.call(command, *more, "--threads", str(threads)))

    def classify(self, model: Callable[[], NNKSCClassifier]) -> object:
        return model().fit(self.train, self.labels).predict(self.test)


def linear_dictionary(distances: Array) -> object:
    """Non-negative codes of the kernel's features. Its atoms are no mixes of recordings."""
    values, vectors = np.linalg.eigh(np.exp(-0.5 * (distances / distances.mean()) ** 2))
    options = {"fit_algorithm": "cd", "transform_algorithm": "lasso_cd", "random_state": 0}
    learner = MiniBatchDictionaryLearning(20, alpha=0.01, positive_code=True, **options)
    return learner.fit_transform(vectors * np.sqrt(values.clip(0)))


def training(folder: Path) -> None:
    print("Fitting with default settings, and predicting as many")
    for shape in [*STUDIES, MANY_CLASSES]:
        halves = Halves(folder, shape)
        MiniRocketClassifier().fit(halves.train[:20], halves.labels[:20] % 2).predict(
            halves.test[:2]
        )
        in_python = warm(
            functools.partial(halves.classify, functools.partial(NNKSCClassifier, threads=1))
        )
        ours = {"command": best(functools.partial(halves.cold, "run")), "Python": in_python}
        report(
            halves.name,
            ours,
            {"MiniRocket": functools.partial(halves.classify, MiniRocketClassifier)},
        )
        distances = dtw_matrix(halves.train)
        learn = functools.partial(
            NNKSC(atoms=20, metric="precomputed", threads=1).fit_transform, distances
        )
        report(
            "  20 atoms, no labels",
            warm(learn),
            {"scikit-learn": functools.partial(linear_dictionary, distances)},
        )
    halves = Halves(folder, STUDIES[0])
    grid: dict[str, list[float]] = {"model.beta": [0.3, 1, 3], "model.sparsity": [2, 4, 8]}
    axes = [f"--set=sweep.{key}={values}" for key, values in grid.items()]
    options = ([f"--set={key}={value}" for value in values] for key, values in grid.items())
    runs = [functools.partial(halves.cold, "run", *point) for point in itertools.product(*options)]
    ours_swept = best(lambda: halves.cold("sweep", *axes))
    report("a sweep of 9 points", ours_swept, {"a cold run each": lambda: [run() for run in runs]})


def using(folder: Path) -> None:
    print("Predicting beside aeon's 1-NN DTW, and searching beside dtaidistance's query")
    for shape in STUDIES:
        halves = Halves(folder, shape)
        file = folder / "model.nnksc"
        model = NNKSCClassifier(threads=1).fit(halves.train, halves.labels)
        model.save(file)
        peer = KNeighborsTimeSeriesClassifier(distance="dtw").fit(halves.train, halves.labels)
        peer.predict(halves.test[:1])
        batch = write_ts(folder / "some.ts", [case.T for case in halves.test[:50]])
        for path, cases in [(halves.files["one"], halves.test[:1]), (batch, halves.test[:50])]:
            command = warm(functools.partial(nnksc, "predict", file, path, *ONE_THREAD))
            ours = {"command": command, "Python": warm(functools.partial(model.predict, cases))}
            report(
                f"{len(cases)} against {halves.name}",
                ours,
                {"aeon": functools.partial(peer.predict, cases)},
            )
        cache = folder / "codes"
        half = len(halves.train)
        search = functools.partial(
            nnksc,
            "search",
            file,
            halves.files["one"],
            "--in",
            halves.files["test"],
            "--artifacts",
            cache,
            *ONE_THREAD,
        )
        shutil.rmtree(cache, ignore_errors=True)
        query = functools.partial(
            dtw_ndim.distance_matrix_fast,
            halves.series[half:],
            block=((0, 1), (1, half)),
            compact=True,
            parallel=False,
        )
        report(
            f"search in {half}",
            {"first": timed(search), "later": warm(search)},
            {"dtaidistance": query},
        )


def writing(folder: Path) -> None:
    print("Exports and the report, from a full cache")
    for shape in STUDIES:
        halves = Halves(folder, shape)
        study = halves.study
        cold = functools.partial(halves.cold, "run")
        matrix = study.matrix("distances", "--view=raw")
        print(f"  {halves.name}")
        writers: dict[tuple[str, ...], Callable[[], object]] = {
            ("distances", str(folder / "out.npy"), "--view=raw"): functools.partial(
                np.save, folder / "a.npy", matrix
            ),
            ("distances", str(folder / "d.csv"), "--view=raw"): functools.partial(
                np.savetxt, folder / "a.csv", matrix
            ),
            ("codes", str(folder / "out.csv")): functools.partial(
                study.table("codes").to_csv, folder / "a.csv"
            ),
        }
        for what, write in writers.items():
            ours = warm(functools.partial(study.call, "export", *what, *ONE_THREAD))
            report(f"{what[0]} as {Path(what[1]).suffix}", ours, {"writing alone": write})
        for title, command in {
            "model": ["export", "model", str(folder / "out.nnksc")],
            "prototypes": ["export", "prototypes", str(folder / "prototypes.csv")],
            "report": ["report", f"--out={folder / 'out.html'}"],
        }.items():
            report(
                title,
                warm(functools.partial(study.call, *command, *ONE_THREAD)),
                {"a cold run": cold},
            )


def growth(folder: Path) -> None:
    print("Each stage's seconds, and the peak memory, at ten times the recordings or the frames")
    for shape in [Shape(400, 100, 100, 3), Shape(4000, 100, 100, 3), Shape(400, 1000, 1000, 3)]:
        keys = PLAIN | {"evaluate.repeats": 1, "distance.radius": 10}
        study = Study(folder, [write_ts(folder / "data.ts", shape.series())], keys)
        stages = ", ".join(
            f"{stage['name']} {stage['seconds']:.3f}"
            for stage in study.call("run", *ONE_THREAD)["stages"]
        )
        study.clear()
        peak = peak_megabytes(study.command("run", *ONE_THREAD))
        print(f"  {shape.count} of {shape}: {stages}; {peak:.0f} MB")
