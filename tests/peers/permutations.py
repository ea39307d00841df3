"""Times the permutation test beside scikit-learn's, which fits our estimator for each shuffle."""

import functools
from pathlib import Path

import numpy as np
from nnksc import NNKSCClassifier
from sklearn.model_selection import GroupKFold, permutation_test_score

from study import Shape, Study
from timing import timed

SHAPE = Shape(300, 60, 60, 3, classes=5)
PEOPLE = 15
FOLDS = 5
PERMUTATIONS = 1000
# Each shuffle costs scikit-learn the same, so a few tell the time of all.
TIMED_PERMUTATIONS = 9


def benchmark(folder: Path) -> None:
    print(f"{PERMUTATIONS} permutations of {SHAPE.count} recordings in {FOLDS} folds, one thread")
    cases = np.stack(SHAPE.series())
    labels = np.arange(SHAPE.count) % SHAPE.classes
    people = np.arange(SHAPE.count) * PEOPLE // SHAPE.count
    np.savez(folder / "takes.npz", X=cases, y=labels, subject=people)
    keys: dict[str, object] = {"evaluate.folds": FOLDS, "evaluate.permutations": PERMUTATIONS}
    study = Study(folder, [folder / "takes.npz"], keys)
    ours = timed(lambda: study.call("run", "--threads", "1"))

    test = functools.partial(
        permutation_test_score,
        NNKSCClassifier(threads=1),
        cases.transpose(0, 2, 1),
        labels,
        groups=people,
        cv=GroupKFold(FOLDS),
        n_permutations=TIMED_PERMUTATIONS,
        scoring="balanced_accuracy",
    )
    theirs = timed(test) * (PERMUTATIONS + 1) / (TIMED_PERMUTATIONS + 1)
    print(f"  {'a cold run':<45}{ours:9.3g} s   permutation_test_score {theirs / ours:.1f}×")
