"""Synthetic recordings, and the means to run nnksc on them."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
CLASSES = 25


@dataclass(frozen=True)
class Shape:
    count: int
    shortest: int
    longest: int
    channels: int
    radius: int | None = None
    classes: int = CLASSES

    def __str__(self) -> str:
        frames = f"{self.shortest} to " * (self.shortest < self.longest) + str(self.longest)
        band = "" if self.radius is None else f", radius {self.radius}"
        return f"{frames} × {self.channels}{band}"

    def series(self, seed: int = 0) -> list[Array]:
        """Frames × channels: a random walk for each class, plus one for each recording."""
        random = np.random.default_rng(seed)
        steps = random.normal(size=(self.classes, self.longest, self.channels))
        lengths = random.integers(self.shortest, self.longest, self.count, endpoint=True)
        walks = []
        for index, length in enumerate(lengths):
            noise = random.normal(size=(length, self.channels))
            walks.append((steps[index % self.classes, :length] + noise).cumsum(0).round(5))
        return walks


PLAIN: dict[str, object] = {"distance.normalize": "none"}


def z_scores(series: list[Array]) -> list[Array]:
    return [(case - case.mean(0)) / np.where(case.std(0) > 0, case.std(0), 1) for case in series]


def write_ts(path: Path, series: list[Array], classes: int = CLASSES) -> Path:
    labels = " ".join(map(str, range(classes)))
    lines = ["@problemName walks", "@timeStamps false", "@missing false", "@equalLength false"]
    lines += [f"@univariate {series[0].shape[1] == 1}".lower(), f"@classLabel true {labels}"]
    lines += ["@data"]
    for index, case in enumerate(series):
        channels = [",".join(map(repr, channel.tolist())) for channel in case.T]
        lines.append(":".join([*channels, str(index % classes)]))
    path.write_text("\n".join(lines) + "\n")
    return path


def command(*arguments: object) -> list[str]:
    return [os.environ["NNKSC"], *map(str, arguments), "--json"]


def nnksc(*arguments: object) -> Any:
    done = subprocess.run(command(*arguments), capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.decode())
    return json.loads(done.stdout)


class Study:
    """A manifest with a cache of its own."""

    def __init__(
        self, folder: Path, data: list[Path], settings: dict[str, object], is_cold: bool = True
    ) -> None:
        self.manifest, self.cache = folder / "study.toml", folder / "artifacts"
        keys = {"data.path": [str(path.resolve()) for path in data] or None, **settings}
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value is not None]
        self.manifest.write_text("\n".join(lines))
        if is_cold:
            self.clear()

    def clear(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def command(self, name: str, *more: str) -> list[str]:
        return command(name, self.manifest, *more, "--artifacts", self.cache)

    def call(self, name: str, *more: str) -> Any:
        return nnksc(name, self.manifest, *more, "--artifacts", self.cache)

    def seconds(self, stage: str, threads: int = 1) -> float:
        """Computes one stage afresh, storing included."""
        report = self.call("run", "--until", stage, "--force", stage, "--threads", str(threads))
        return float(report["stages"][-1]["seconds"])

    def matrix(self, what: str, *more: str) -> Array:
        out = self.manifest.with_name("out.npy")
        self.call("export", what, str(out), "--overwrite", *more)
        return np.asarray(np.load(out))

    def table(self, what: str, *more: str) -> pd.DataFrame:
        out = self.manifest.with_name("out.csv")
        self.call("export", what, str(out), "--overwrite", *more)
        return pd.read_csv(out, dtype={"label": str, "predicted": str})
