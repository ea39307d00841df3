"""Holds the joining of sensors against numpy.interp, and times it beside a pandas script."""

import functools
import itertools
from pathlib import Path

import numpy as np
import pandas as pd

from study import PLAIN, Array, Study
from timing import best, report

# A moment in 2019, in milliseconds since 1970.
EPOCH = 1_547_219_408_431
# Each sensor's milliseconds between two frames.
STEPS = {"acc": 80, "gyro": 40}
NAME: dict[str, object] = {"data.name": "{label}_{trial}_{sensor}.csv"}
TOLERANCE = 1e-6


def write_sensor(path: Path, milliseconds: Array, values: Array) -> None:
    rows = np.column_stack([EPOCH + milliseconds, values])
    formats = ["%d", "%.3f", "%.3f", "%.3f"]
    np.savetxt(path, rows, fmt=formats, delimiter=",", header="epoch (ms),x,y,z", comments="")


def write_takes(folder: Path, count: int, seconds: int, is_rough: bool = False) -> Path:
    """The slower sensor starts late. A rough one has a jitter, and drops a stretch."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for trial, (sensor, step) in itertools.product(range(count), STEPS.items()):
        times: Array = np.arange(0, 1000 * seconds, step, dtype=np.float64)
        if sensor == "acc":
            times += random.integers(1, 300)
            if is_rough:
                times = np.delete(times + random.integers(0, 9, len(times)), slice(20, 26))
        values = random.normal(size=(len(times), 3))
        write_sensor(folder / f"{trial % 5}_{trial:05}_{sensor}.csv", times, values)
    return folder


def join_with_pandas(folder: Path) -> list[Array]:
    """The script that people write: each pair on an even clock, over the time that both cover."""
    takes = []
    for path in sorted(folder.glob("*_acc.csv")):
        partner = path.with_name(path.name.replace("_acc", "_gyro"))
        tables = [pd.read_csv(file).to_numpy() for file in (path, partner)]
        start = max(table[0, 0] for table in tables)
        end = min(table[-1, 0] for table in tables)
        clock = np.arange(start, end + 1, min(STEPS.values()))
        columns = [
            np.interp(clock, table[:, 0], values) for table in tables for values in table.T[1:]
        ]
        takes.append(np.column_stack(columns))
    return takes


def agreement(folder: Path) -> list[bool]:
    """Without warping, a take is at distance 0 from numpy's only if all their values agree."""
    checks = []
    for name, is_rough in [("an offset", False), ("a jitter and a dropped stretch", True)]:
        takes = write_takes(folder / f"sensors-{is_rough}", 5, 8, is_rough)
        expected = join_with_pandas(takes)
        for trial, values in enumerate(expected):
            times = np.arange(len(values), dtype=float) * min(STEPS.values())
            for sensor, columns in zip(STEPS, np.hsplit(values, 2), strict=True):
                table = pd.DataFrame(columns, columns=["x", "y", "z"])
                table.insert(0, "time_ms", times)
                table.to_csv(takes / f"numpy_{trial}_{sensor}.csv", index=False)
        study = Study(folder, [takes], NAME | PLAIN | {"distance.radius": 0})
        error = float(np.diagonal(study.matrix("distances"), len(expected)).max())
        print(f"sensors with {name}: {error:.1e} from numpy.interp")
        checks.append(error <= TOLERANCE)
    return checks


def benchmark(folder: Path) -> None:
    print("Finding, reading and joining two sensors, hashing and storing included, on one thread")
    for count, seconds in [(20, 1200), (1_000, 20), (10_000, 20)]:
        takes = write_takes(folder / f"sensors{count}", count, seconds)
        ours = best(functools.partial(Study(folder, [takes], NAME).seconds, "ingest"))
        script = functools.partial(join_with_pandas, takes)
        report(f"{2 * count} files of {seconds} s", ours, {"pandas": script})
