"""Scores and times the labelling of whole takes, beside MiniRocket on windows."""

import argparse
import functools
import itertools
import os
import subprocess
import tempfile
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nnksc
import numpy as np
import pandas as pd
from aeon.transformations.collection.convolution_based import MiniRocket
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import events
from events import NO_LABEL, Event, TestedTake
from study import Array, command
from timing import timed

# These are 2.56 s and 0.64 s at 50 Hz. Shorter spans get windows of their median length.
WINDOW = 128
STEPS_PER_WINDOW = 4
# MiniRocket's kernels need so many frames.
MIN_WINDOW = 9
# The features of more windows at once would fill the memory.
WINDOWS_AT_ONCE = 2000
SWITCH_COSTS = (0.25, 0.5, 1, 2, 3, 4, 6, 8)


class WindowLabeller:
    """MiniRocket and a ridge classifier, for which the unlabelled frames are one more class."""

    def __init__(self, takes: list[tuple[Array, list[Event]]], window: int, threads: int) -> None:
        """The takes are frames × channels. A window has the label of its middle frame."""
        self.window, self.step = window, window // STEPS_PER_WINDOW
        frames = np.concatenate([values for values, _ in takes])
        self.mean, self.deviation = frames.mean(0), np.maximum(frames.std(0), 1e-12)
        windows = [self.windows(values) for values, _ in takes]
        labels = [
            events.labels_by_frame(truth, len(values))[window // 2 :: self.step][: len(of_take)]
            for (values, truth), of_take in zip(takes, windows, strict=True)
        ]
        self.model = make_pipeline(
            MiniRocket(random_state=0, n_jobs=threads),
            StandardScaler(with_mean=False),
            RidgeClassifierCV(alphas=np.logspace(-3, 5, 9)),
        ).fit(np.concatenate(windows), np.concatenate(labels).astype(str))

    def windows(self, values: Array) -> NDArray[np.float32]:
        # aeon refuses a channel that is all but constant in a window.
        noise = np.random.default_rng(0).normal(0, 1e-5, values.shape)
        scaled = ((values - self.mean) / self.deviation + noise).astype(np.float32)
        return sliding_window_view(scaled, self.window, axis=0)[:: self.step]

    def scores(self, values: Array) -> Array:
        """Windows × classes."""
        windows = self.windows(values)
        batches = np.array_split(windows, len(windows) // WINDOWS_AT_ONCE + 1)
        scores = np.concatenate(
            [self.model.decision_function(np.ascontiguousarray(batch)) for batch in batches]
        )
        return scores if scores.ndim == 2 else np.stack([-scores, scores], 1)

    def events(self, scores: Array, frames: int, switch_cost: float) -> list[Event]:
        """Each frame goes to the window whose middle is nearest."""
        path = viterbi(scores, switch_cost)
        firsts = np.flatnonzero(np.diff(path, prepend=-1))
        bounds = [0, *(firsts[1:] * self.step + (self.window - self.step) // 2), frames]
        rows = zip(itertools.pairwise(bounds), self.model.classes_[path[firsts]], strict=True)
        return [Event(start, end, label) for (start, end), label in rows if label != NO_LABEL]


def viterbi(scores: Array, switch_cost: float) -> NDArray[np.intp]:
    """The classes with the best sum of scores, less a cost for each change of class."""
    classes = np.arange(scores.shape[1])
    totals = np.zeros(len(classes))
    origins = np.empty(scores.shape, np.intp)
    for position, row in enumerate(scores):
        switched = totals.max() - switch_cost
        origins[position] = np.where(totals >= switched, classes, totals.argmax())
        totals = np.maximum(totals, switched) + row
    path = np.full(len(scores), totals.argmax())
    for position in range(len(scores) - 1, 0, -1):
        path[position - 1] = origins[position, path[position]]
    return path


def takes_of(
    manifest: Path, settings: dict[str, Any], folder: Path
) -> dict[str, tuple[Array, list[Event]]]:
    """The prepared frames × channels of each whole take, and its spans."""
    table = folder / "spans.csv"
    nnksc.export(manifest, "segments", table, settings, artifacts=folder / "artifacts")
    truth = events.events_by_take(pd.read_csv(table, dtype={"recording": str, "label": str}))
    uncut = {**settings, "segment.by": "none", "segment.table": "none", "data.labels": False}
    whole = nnksc.load_study(manifest, uncut).samples
    return {take.id: (take.values.T, truth[take.id]) for take in whole if take.id in truth}


def sides_of(manifest: Path, settings: dict[str, Any]) -> Iterator[list[list[str]]]:
    """For each of the run's splits, the takes that train and those that are tested."""
    study = nnksc.load_study(manifest, settings)
    for sample in study.samples:
        first, last = map(int, sample.id.rpartition("@")[2].split("-"))
        if sample.values.shape[1] != last + 1 - first:
            raise ValueError(
                f"{manifest} resamples its takes, and the peer needs the files' frames"
            )
    takes = np.array([sample.rpartition("@")[0] for sample in study.ids])
    for learned, tested in study.cv:
        yield [sorted(set(takes[learned])), sorted(set(takes[tested]) - set(takes[learned]))]


def show(name: str, scores: Mapping[str, Any]) -> None:
    figures = f"{scores['frame_accuracy']:14.1%}{scores['event_f1']:10.2f}"
    print(f"  {name:<40}{figures}{scores['false_alarms']:14}", flush=True)


def compare_scores(manifest: Path, settings: dict[str, Any], folder: Path) -> None:
    print(f"{manifest.stem:<42}{'frames right':>14}{'event F1':>10}{'false alarms':>14}")
    scored = {**settings, "evaluate.timeline": True}
    ours = nnksc.run(manifest, scored, artifacts=folder / "artifacts")["results"][0]["timeline"]
    if ours["unlabelled_frames"] != "scored":
        raise ValueError(f"{manifest} leaves the unlabelled frames out, and the peer needs them")
    show("nnksc", ours)

    takes = takes_of(manifest, settings, folder)
    lengths = [event.end - event.start for _, truth in takes.values() for event in truth]
    window = int(np.clip(np.median(lengths), MIN_WINDOW, WINDOW))
    tested: dict[float, list[TestedTake]] = {cost: [] for cost in (0, *SWITCH_COSTS)}
    for learned, held_out in sides_of(manifest, settings):
        peer = WindowLabeller([takes[take] for take in learned], window, os.cpu_count() or 1)
        for values, truth in (takes[take] for take in held_out):
            scores = peer.scores(values)
            for cost, results in tested.items():
                found = peer.events(scores, len(values), cost)
                results.append(TestedTake(len(values), truth, found))
    show(f"MiniRocket, windows of {window} frames", events.scores(tested[0]))
    # The cost is chosen on the tested takes, which favours the peer.
    best = max(SWITCH_COSTS, key=lambda cost: events.scores(tested[cost])["event_f1"])
    show(f"with Viterbi at its best cost, {best}", events.scores(tested[best]))


def compare_times(hours: list[float], folder: Path) -> None:
    takes = [events.made_take(180, seed) for seed in range(6)]
    model_file, new_file = folder / "model.nnksc", folder / "new.npy"
    events.made_study(folder, takes).call("export", "model", str(model_file), "--split", "all")
    model: Any = nnksc.load(model_file).set_params(threads=1)
    line = command("predict", model_file, new_file, "--threads", 1)
    peer = WindowLabeller(takes, WINDOW, threads=1)
    print(f"{'hours':>6}{'MiniRocket':>12}{'command':>20}{'Python':>20}")
    with threadpool_limits(1):
        # The first call of each compiles or caches.
        peer.scores(takes[0][0])
        model.timeline(takes[0][0].T)
        for length in hours:
            values, _ = events.made_take(round(3600 * length), seed=100)
            np.save(new_file, values)
            theirs = timed(functools.partial(peer.scores, values))
            ours = [
                timed(functools.partial(subprocess.run, line, capture_output=True, check=True)),
                timed(functools.partial(model.timeline, values.T)),
            ]
            cells = (f"{seconds:10.2f} s{theirs / seconds:7.1f}×" for seconds in ours)
            print(f"{length:6g}{theirs:10.2f} s", *cells, sep="", flush=True)


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run timelines", description=__doc__)
    parser.add_argument(
        "manifests",
        type=Path,
        nargs="*",
        help="studies of labelled spans to score; with none, made takes are timed on one thread",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a key, with its value in TOML",
    )
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 10])
    arguments = parser.parse_args()
    assignments = (assignment.split("=", 1) for assignment in arguments.set)
    settings = {key: tomllib.loads(f"value = {value}")["value"] for key, value in assignments}
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    for manifest in arguments.manifests:
        compare_scores(manifest, settings, folder)
    if not arguments.manifests:
        compare_times(arguments.hours, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
