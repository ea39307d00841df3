"""Scores the default model beside aeon's Rockets, on the same samples and with groups held out."""

import argparse
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketClassifier
from nnksc import NNKSCClassifier, load_study
from sklearn.model_selection import GroupKFold, cross_val_predict

from study import Array

FOLDS = 4
# The Rockets need one length, which is the median up to this.
MOST_FRAMES = 512
PEERS = (MiniRocketClassifier, MultiRocketClassifier)


def of_one_length(samples: list[Array]) -> Array:
    """Stretches channels × frames, and scales each channel by its deviation over all samples."""
    frames = min(int(np.median([sample.shape[1] for sample in samples])), MOST_FRAMES)
    places = np.linspace(0, 1, frames)
    stretched = np.array(
        [
            [np.interp(places, np.linspace(0, 1, len(channel)), channel) for channel in sample]
            for sample in samples
        ]
    )
    # aeon refuses a channel that is all but constant in a sample.
    stretched /= np.maximum(stretched.std((0, 2), keepdims=True), 1e-12)
    return np.asarray(stretched + np.random.default_rng(0).normal(0, 1e-5, stretched.shape))


def accuracies(manifest: Path, settings: dict[str, str]) -> list[float]:
    study = load_study(manifest, settings)
    if study.labels is None or study.groups is None:
        raise ValueError(f"{manifest} needs labels and groups")
    folds = GroupKFold(min(FOLDS, len(set(study.groups))))
    splits = list(folds.split(study.labels, groups=study.groups))
    stretched = of_one_length([sample.values for sample in study.samples])
    rivals: list[tuple[Any, Any]] = [(NNKSCClassifier(), study.samples)]
    rivals += [(peer(random_state=0, n_jobs=os.cpu_count()), stretched) for peer in PEERS]
    return [
        float(np.mean(cross_val_predict(model, cases, study.labels, cv=splits) == study.labels))
        for model, cases in rivals
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run labs", description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    settings = dict(assignment.split("=", 1) for assignment in arguments.set)
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    print(f"{'':<16}{'nnksc':>12}{'MiniRocket':>12}{'MultiRocket':>12}")
    for manifest in arguments.manifests:
        cells = (f"{accuracy:12.1%}" for accuracy in accuracies(manifest, settings))
        print(f"{manifest.stem:<16}", *cells, sep="", flush=True)


if __name__ == "__main__":
    main()
