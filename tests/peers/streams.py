"""Times streams beside MiniRocket on windows, or compares them with whole takes."""

import argparse
import glob
import json
import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nnksc
import numpy as np
from threadpoolctl import threadpool_limits

import events
from events import Event
from study import Array, command
from timelines import WINDOW, WindowLabeller
from timing import peak_megabytes

# The rate and the channels of a phone, and of a body's 20 joints.
SHAPES = [(50, 6), (120, 60)]
# Python is timed with single frames, and with pushes of so many seconds.
PUSH_SECONDS = 0.1
# The peer and Python follow at most so many seconds, as their pace does not change.
SAMPLED_SECONDS = 120


def made_take(seconds: int, seed: int, rate: int, channels: int) -> tuple[Array, list[Event]]:
    """A made take at another rate, with each channel a mix of its own."""
    values, truth = events.made_take(seconds, seed)
    frames = np.arange(seconds * rate) * events.RATE // rate
    mixed = values[frames] @ np.random.default_rng(0).normal(0, 0.4, (events.CHANNELS, channels))
    mixed += np.random.default_rng(seed).normal(0, 0.1, mixed.shape)
    bounds = ((np.searchsorted(frames, [event.start, event.end]), event.label) for event in truth)
    return mixed, [Event(int(start), int(end), label) for (start, end), label in bounds]


def processor_seconds(work: Callable[[], object]) -> float:
    """The time of all this process's threads, and of the children that it waits for."""

    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


def compare_times(rate: int, channels: int, minutes: int, folder: Path) -> None:
    takes = [made_take(120, seed, rate, channels) for seed in range(4)]
    model_file = folder / "model.nnksc"
    study = events.made_study(folder, takes)
    study.call("export", "model", str(model_file), "--split", "all", "--set", f"data.rate={rate}")
    model: Any = nnksc.load(model_file).set_params(threads=1)
    values, _ = made_take(60 * minutes, 100, rate, channels)
    sample = values[: SAMPLED_SECONDS * rate]
    print(f"{channels} channels at {rate} Hz, with a delay of {model.delay_.seconds:.2f} s")

    def line_for(frames: Array) -> list[str]:
        path = folder / f"{len(frames)}.csv"
        np.savetxt(path, frames, fmt="%.4f", delimiter=",")
        return command("predict", model_file, path, "--stream", "--threads", 1)

    def push_all(size: int) -> None:
        stream = model.stream()
        for start in range(0, len(sample), size):
            stream.push(sample[start : start + size])
        stream.finish()

    peer = WindowLabeller(takes[:1], WINDOW * rate // events.RATE, threads=1)
    starts = range(0, len(sample) - peer.window + 1, peer.step)
    windows = [sample[start : start + peer.window] for start in starts]
    peer.scores(windows[0])
    theirs = processor_seconds(lambda: [peer.scores(window) for window in windows])
    theirs *= rate / len(sample)
    print(f"  {'MiniRocket, each window as it comes':<40}{theirs:8.3%} of a core")

    whole_line, size = line_for(values), round(PUSH_SECONDS * rate)
    ways: dict[str, tuple[Array, Callable[[], object]]] = {
        "the command": (
            values,
            lambda: subprocess.run(whole_line, capture_output=True, check=True),
        ),
        f"Python, {size} frames a push": (sample, lambda: push_all(size)),
        "Python, one frame a push": (sample, lambda: push_all(1)),
    }
    for name, (frames, work) in ways.items():
        share = processor_seconds(work) * rate / len(frames)
        print(f"  {name:<40}{share:8.3%} of a core{theirs / share:7.1f}×", flush=True)
    early, late = peak_megabytes(line_for(sample)), peak_megabytes(whole_line)
    print(f"  {early:.0f} MB after {len(sample) // rate} s, and {late:.0f} MB after {minutes} min")


def labels_by_frame(rows: list[dict[str, Any]]) -> Array:
    lengths = [row["end_frame"] + 1 - row["start_frame"] for row in rows]
    return np.repeat([row["label"] or events.NO_LABEL for row in rows], lengths)


def compare_rows(model: Path, patterns: list[str]) -> None:
    """The lines of each take's files go side by side, as `paste` puts them."""
    alike = []
    for files in zip(*(sorted(glob.glob(pattern)) for pattern in patterns), strict=True):  # noqa: PTH207
        lines = zip(*(Path(file).read_bytes().splitlines() for file in files), strict=False)
        text = b"\n".join(b"\t".join(parts) for parts in lines)
        line = command("predict", model, "-", "--stream")
        printed = subprocess.run(line, input=text, capture_output=True, check=True).stdout
        streamed = labels_by_frame([json.loads(row) for row in printed.splitlines()])
        alike.append(streamed == labels_by_frame(nnksc.predict(model, *files)["timeline"]))
    frames = np.concatenate(alike)
    print(
        f"{len(alike)} takes of {len(frames)} frames in all: {frames.mean():.3%} are alike,", end=""
    )
    print(f" and {min(take.mean() for take in alike):.3%} in the worst take")


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run streams", description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", help="with none, made takes are timed")
    parser.add_argument(
        "patterns", nargs="*", help="a quoted glob of the takes' text files, for each sensor"
    )
    parser.add_argument("--minutes", type=int, default=60, help="the length of a timed stream")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    warnings.filterwarnings("ignore", category=nnksc.NNKSCWarning)
    if arguments.model:
        compare_rows(arguments.model, arguments.patterns)
        return
    with threadpool_limits(1):
        for rate, channels in SHAPES:
            compare_times(rate, channels, arguments.minutes, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
