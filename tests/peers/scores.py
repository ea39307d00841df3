"""Simulates studies whose truth is known, and counts how often an interval or a p is wrong."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, precision_recall_fscore_support

from study import Array, Study

TAKES = 4
FRAMES = 20
FEWEST_PEOPLE, MOST_PEOPLE = 6, 30
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Design:
    """Each person has a style of their own, to which a take adds its class's mark and noise."""

    name: str
    is_label_by_person: bool
    mark: float
    noise: float

    def study(self, folder: Path, people: int, seed: int, settings: dict[str, object]) -> Study:
        random = np.random.default_rng(seed)
        subjects = np.repeat(np.arange(people), TAKES)
        if self.is_label_by_person:
            labels = random.permutation(np.arange(people) % 2)[subjects]
        else:
            labels = np.arange(people * TAKES) % 2
        cases = waves(random, people)[subjects] + self.noise * waves(random, len(subjects))
        cases[:, :, 0] += self.mark * np.outer(2 * labels - 1, np.hanning(FRAMES))
        np.savez(folder / "takes.npz", X=cases, y=labels, subject=subjects)
        return Study(folder, [folder / "takes.npz"], settings)


DESIGNS = [
    Design("an arbitrary label for each person", True, 0, 0.3),
    Design("an arbitrary label for each take", False, 0, 1),
    Design("a diagnosis that shows", True, 2.5, 0.3),
    Design("two movements by each person", False, 2, 1),
]


def waves(random: np.random.Generator, count: int) -> Array:
    """Cases × frames × two channels, each a mix of three slow waves."""
    shapes = np.sin(np.outer([1, 2, 3], np.linspace(0, np.pi, FRAMES)))
    return np.asarray((random.normal(size=(count, 2, 3)) @ shapes).transpose(0, 2, 1))


def is_near(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=0, atol=TOLERANCE))


def agreement(folder: Path) -> list[bool]:
    """Holds the figures against scikit-learn's and SciPy's, on the exported predictions."""
    checks = []
    random = np.random.default_rng(0)
    labels = random.choice(4, 160, p=[0.5, 0.3, 0.15, 0.05])
    cases = waves(random, len(labels)) + waves(random, 4)[labels]
    for name, rows in {"train": slice(100), "test": slice(100, None), "all": slice(None)}.items():
        np.savez(folder / f"{name}.npz", X=cases[rows], y=labels[rows])
    fixed: dict[str, object] = {"data.train": "train.npz", "data.test": "test.npz"}
    protocols: list[dict[str, object]] = [
        {"data.path": "all.npz"},
        {"data.path": "all.npz", "evaluate.folds": 4},
        fixed,
    ]
    for protocol in protocols:
        study = Study(folder, [], {**protocol, "evaluate.baselines": "knn"})
        rows_of_methods = study.call("run")["results"]
        tables = [study.table("predictions"), study.table("predictions", "--baseline", "knn")]
        for row, table in zip(rows_of_methods, tables, strict=True):
            precision, recall, _, support = precision_recall_fscore_support(
                table.label, table.predicted, zero_division=0
            )
            for name, theirs in {
                "precision": precision,
                "recall": recall,
                "tested": support,
            }.items():
                checks.append(is_near([score[name] for score in row["per_class"]], theirs))
            balanced = balanced_accuracy_score(table.label, table.predicted)
            checks.append(is_near(row["balanced_accuracy"], balanced))
        if protocol is fixed:
            model, knn = (table.label == table.predicted for table in tables)
            exact = binomtest(int(model.sum()), len(model)).proportion_ci()
            checks.append(is_near(rows_of_methods[0]["accuracy_interval"], exact))
            mcnemar = binomtest(int((model & ~knn).sum()), int((model != knn).sum()))
            checks.append(is_near(rows_of_methods[1]["p_value"], mcnemar.pvalue))
    print(f"scores: {sum(checks)} of {len(checks)} equal scikit-learn's and SciPy's")
    return checks


def simulate(folder: Path, design: Design, studies: int, permutations: int) -> None:
    sizes = FEWEST_PEOPLE + np.arange(studies) % (MOST_PEOPLE - FEWEST_PEOPLE + 1)
    settings: dict[str, object] = {"evaluate.permutations": permutations}
    rows = [
        design.study(folder, int(people), seed, settings).call("run")["results"][0]
        for seed, people in enumerate(sizes)
    ]
    accuracies = np.array([row["accuracy"] for row in rows])
    low, high = np.array([row["accuracy_interval"] for row in rows]).T
    # Where there is something to learn, the truth is what such a study scores on average.
    trend = np.polynomial.Polynomial.fit(1 / sizes, accuracies, 1)(1 / sizes)
    truth = trend if design.mark else np.full(studies, 0.5)
    narrowest = 2 * np.quantile(np.abs(accuracies - truth) * np.sqrt(sizes), 0.95) / np.sqrt(sizes)
    line = (
        f"{design.name:<36} truth {truth.mean():.1%}, "
        f"covered in {np.mean((low <= truth) & (truth <= high)):.1%}, "
        f"{np.mean(high - low) / narrowest.mean():.2f} times the width that covers 95%"
    )
    if permutations:
        line += f", p ≤ 0.05 in {np.mean([row['p_value'] <= 0.05 for row in rows]):.1%}"
    print(line, flush=True)


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run scores", description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="of each design")
    parser.add_argument("--permutations", type=int, default=19, help="in each study")
    numbers = range(1, len(DESIGNS) + 1)
    parser.add_argument("--only", type=int, choices=numbers, nargs="+", help="these designs")
    arguments = parser.parse_args()
    for number in arguments.only or numbers:
        simulate(folder, DESIGNS[number - 1], arguments.studies, arguments.permutations)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
