"""A manifest's study as a whole, for scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nnksc import _native
from nnksc._settings import Settings, StrPath, assignments

Positions = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Study:
    """The samples, labels, groups and ids have an entry for each sample."""

    samples: list[_native.Recording]
    """Prepared and cut as `run` would. The estimators take them as X."""
    labels: NDArray[np.str_] | None
    groups: NDArray[np.str_] | None
    """What `run` keeps on one side of each split: people, or else the takes of segments."""
    ids: list[str]
    channels: list[str]
    split: tuple[Positions, Positions] | None
    """The samples that train and those that are tested, if the manifest fixes them."""
    _load_splits: Callable[[], list[list[list[int]]]]

    @cached_property
    def cv(self) -> list[tuple[Positions, Positions]]:
        """The splits of `run`, for scikit-learn's `cv`. They keep people and copies apart."""
        return [(np.array(train), np.array(test)) for train, test in self._load_splits()]

    def __repr__(self) -> str:
        return f"<Study: {len(self.samples)} samples, {len(self.channels)} channels>"


def load_study(
    manifest: StrPath, settings: Settings | None = None, threads: int | None = None
) -> Study:
    """Reads, prepares, cuts and labels the recordings that a manifest names. It writes nothing."""
    keys = assignments(settings)
    found = _native.load_study(manifest, keys, threads)
    samples, split = found["samples"], found["split"]
    groups = [sample.group for sample in samples]
    labels = [sample.label for sample in samples]
    return Study(
        samples=samples,
        labels=None if None in labels else np.array(labels),
        groups=None if None in groups else np.array(groups),
        ids=[sample.id for sample in samples],
        channels=samples[0].channels if samples else [],
        split=None if split is None else (np.array(split[0], np.intp), np.array(split[1], np.intp)),
        _load_splits=partial(_native.load_splits, Path(manifest).absolute(), keys, threads),
    )
