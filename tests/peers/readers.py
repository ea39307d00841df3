"""Holds every reader, and the preparation, against the usual Python tools."""

import functools
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bvh
import bvhio
import ezc3d
import numpy as np
import pandas as pd
import scipy.io
import scipy.signal
from aeon.datasets import load_from_arff_file, load_from_ts_file, load_from_tsv_file

import samples
from study import Array, Study
from timing import best, peak_megabytes, report, warm

# One minute at 100 Hz, and ten.
SIZES = (6_000, 60_000)
# bvhio and C3D hold 32-bit floats.
TOLERANCE = 1e-5

# The separator, the lines above the frames, and the columns before the channels.
LAYOUTS = {".csv": (",", 1, 1), ".trc": ("\t", 6, 2), ".mot": ("\t", 3, 1)}
ON_A_LIBRARY = [*LAYOUTS, ".parquet", ".npy", ".npz"]

Reader = Callable[[Path], Any]


def read_amc(path: Path) -> Array:
    """No package reads AMC; this is the loop that people write."""
    frames: list[list[float]] = []
    for words in map(str.split, path.read_text().splitlines()):
        if words[0].isdigit():
            frames.append([])
        elif frames:
            frames[-1] += map(float, words[1:])
    return np.array(frames)


def read_bvh(path: Path) -> Array:
    return np.array(bvh.Bvh(path.read_text()).frames, dtype=float)


def read_c3d(path: Path) -> Array:
    points = ezc3d.c3d(str(path))["data"]["points"][:3].T
    return np.asarray(points.reshape(len(points), -1))


def read_table(path: Path) -> pd.DataFrame:
    separator, lines, first = LAYOUTS[path.suffix]
    return pd.read_csv(path, sep=separator, skiprows=lines, header=None).iloc[:, first:]


# Each gives frames × channels, or recordings × channels × frames.
PEERS: dict[str, dict[str, Reader]] = {
    ".bvh": {"bvh": read_bvh},
    ".amc": {"a loop": read_amc},
    ".c3d": {"ezc3d": read_c3d},
    ".mat": {"scipy": lambda path: scipy.io.loadmat(path)["x"]},
    ".ts": {"aeon": lambda path: load_from_ts_file(str(path))[0]},
    ".arff": {"aeon": lambda path: load_from_arff_file(str(path))[0]},
    ".tsv": {"aeon": lambda path: load_from_tsv_file(str(path))[0]},
    **{ending: {"pandas": read_table} for ending in LAYOUTS},
    ".parquet": {"pandas": lambda path: pd.read_parquet(path, use_threads=False).iloc[:, 1:]},
    ".npy": {"numpy": np.load},
    ".npz": {"numpy": lambda path: np.load(path)["x"]},
}


def inspect_command(path: Path) -> list[str]:
    return [os.environ["NNKSC"], "inspect", str(path), "--json", "--threads", "1"]


def inspect(path: Path) -> Any:
    return json.loads(subprocess.run(inspect_command(path), capture_output=True, check=True).stdout)


def read_seconds(path: Path) -> float:
    return float(inspect(path)["read_seconds"])


def agrees(path: Path) -> bool:
    """Compares the number of frames, and each channel's least and largest value."""
    theirs = next(iter(PEERS[path.suffix].values()))(path)
    is_one = not isinstance(theirs, list) and np.ndim(theirs) == 2
    theirs = [np.asarray(theirs)] if is_one else [case.T for case in theirs]
    ours = inspect(path)["recordings"]
    is_same = len(ours) == len(theirs) and all(
        recording["frames"] == (~np.isnan(values)).any(1).sum()
        and np.allclose(
            [recording["min"], recording["max"]],
            [np.nanmin(values, 0), np.nanmax(values, 0)],
            rtol=TOLERANCE,
            atol=0,
        )
        for recording, values in zip(ours, theirs, strict=False)
    )
    print(f"{path.name}: {'as' if is_same else 'NOT AS'} {next(iter(PEERS[path.suffix]))} reads it")
    return is_same


def joint_positions(path: Path) -> Array:
    root = bvhio.readAsHierarchy(str(path))

    def pose(frame: int) -> list[float]:
        root.loadPose(frame)
        return [part for joint, _, _ in root.layout() for part in joint.PositionWorld]

    return np.array([pose(frame) for frame in range(root.getKeyframeRange()[1] + 1)])


def prepares_alike(folder: Path, ending: str, keys: dict[str, object], peer: Reader) -> bool:
    """With no warping, the distance of two takes covers every prepared value."""
    paths = [folder / f"{name}{ending}" for name in "ab"]
    for path, values in zip(paths, np.split(samples.take(400), 2), strict=True):
        samples.WRITERS[f"take{ending}"](path, values)
    ours = Study(folder, paths, {"distance.radius": 0, **keys}).matrix("distances")[0, 1]
    error = abs(ours / np.linalg.norm(peer(paths[0]) - peer(paths[1])) - 1)
    print(f"{keys}: {error:.1e} off")
    return bool(error < TOLERANCE)


def agreement(folder: Path) -> list[bool]:
    checks = []
    for name, write in samples.WRITERS.items():
        write(folder / name, samples.take(400))
        checks.append(agrees(folder / name))

    def velocities(path: Path) -> Array:
        butterworth = scipy.signal.butter(2, 6, fs=samples.RATE)
        smooth = scipy.signal.filtfilt(*butterworth, read_table(path), axis=0, padlen=50)
        return np.asarray(np.gradient(smooth, 1 / samples.RATE, axis=0))

    # bvhio has no end sites.
    kinematics: dict[str, object] = {"prepare.root": "keep", "prepare.exclude": "*_end"}
    return [
        *checks,
        prepares_alike(folder, ".bvh", kinematics, joint_positions),
        prepares_alike(
            folder, ".csv", {"prepare.smooth": 6, "prepare.differentiate": 1}, velocities
        ),
    ]


def library_seconds(path: Path) -> float:
    example = Path(os.environ["NNKSC"]).with_name("examples") / "bare_library"
    call = [str(example), str(path), *map(str, LAYOUTS.get(path.suffix, ())[:2])]
    return float(subprocess.run(call, capture_output=True, check=True).stdout.split()[0])


def benchmark(folder: Path) -> None:
    import nnksc

    print("Opening and parsing a take of 63 channels, on one thread")
    for name, write in samples.WRITERS.items():
        path = folder / name
        for frames in SIZES:
            write(path, samples.take(frames))
            ours = best(functools.partial(read_seconds, path))
            memory = peak_megabytes(inspect_command(path))
            title = f"{path.suffix}, {path.stat().st_size / 1e6:.1f} MB in {memory:.0f} MB"
            in_python = warm(functools.partial(nnksc.read, path, threads=1))
            reads = {
                peer: functools.partial(read, path) for peer, read in PEERS[path.suffix].items()
            }
            report(title, {"command": ours, "Python": in_python}, reads)
            if path.suffix in ON_A_LIBRARY:
                bare = best(functools.partial(library_seconds, path))
                print(f"    {ours / bare - 1:+.0%} on its library alone")
