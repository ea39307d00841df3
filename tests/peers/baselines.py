"""scikit-learn's versions of the baselines, on the Gram matrix and the splits of nnksc."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import AffinityPropagation
from sklearn.decomposition import KernelPCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from study import Array, Study

SPLITS = 5
ATOMS_PER_CLASS = 2
# Our mean accuracy may differ from the peer's by one point.
ONE_POINT = 0.01


class Split:
    """The held-out rows are the tune and the test rows, in input order."""

    def __init__(self, study: Study, number: int) -> None:
        self.study = study
        self.options = ["--split", str(number)]
        table = self.codes("knn")
        self.train = (table.role == "train").to_numpy()
        self.is_test = (table.role[~self.train] == "test").to_numpy()
        labels = table.label.to_numpy(dtype=str)
        self.labels, self.truth = labels[self.train], labels[~self.train]

        distances = study.matrix("distances")[:, self.train]
        self.distances, self.new_distances = distances[self.train], distances[~self.train]
        self.kernel = study.matrix("gram", *self.options)
        pairs = self.distances.size - len(self.distances)
        gaussian = np.exp(-(distances**2) / (2 * (self.distances.sum() / pairs) ** 2))
        values, vectors = np.linalg.eigh(gaussian[self.train])
        kept = vectors[:, values > 1e-10 * values[-1]]
        self.new_kernel = gaussian[~self.train] @ kept @ kept.T

    def codes(self, baseline: str) -> Any:
        return self.study.table("codes", "--baseline", baseline, *self.options)

    def accuracy(self, predicted: Any) -> float:
        return float(np.mean((np.asarray(predicted) == self.truth)[self.is_test]))


# The held-out rows' features and labels.
Answer = tuple[Array | None, Any]


def k_neighbors(split: Split) -> Answer:
    model = KNeighborsClassifier(3, metric="precomputed").fit(split.distances, split.labels)
    shares = model.predict_proba(split.new_distances)
    return 3 * shares, model.classes_[shares.argmax(axis=1)]


def affinity_propagation(split: Split) -> Answer:
    model = AffinityPropagation(affinity="precomputed", random_state=0).fit(split.kernel)
    exemplars = model.cluster_centers_indices_
    return None, split.labels[exemplars][split.new_kernel[:, exemplars].argmax(axis=1)]


def kernel_pca_and_svm(split: Split) -> Answer:
    pca = KernelPCA(ATOMS_PER_CLASS * len(set(split.labels)), kernel="precomputed", random_state=0)
    svm = LinearSVC(random_state=0).fit(pca.fit_transform(split.kernel), split.labels)
    projections = pca.transform(split.new_kernel)
    return projections, svm.predict(projections)


PEERS: dict[str, Callable[[Split], Answer]] = {
    "knn": k_neighbors,
    "affinity-propagation": affinity_propagation,
    "kernel-pca": kernel_pca_and_svm,
}


def seconds(study: Study, baseline: str) -> float:
    options = ["--set", f"evaluate.baselines={baseline}", "--force", "evaluate", "--threads", "1"]
    return float(study.call("run", *options)["stages"][-1]["baseline_seconds"][baseline])


def agreement(folder: Path, files: list[Path]) -> list[bool]:
    """scikit-learn has no kernel k-means, so its SVM gets the features of ours."""
    study = Study(folder, files, {"preset": "paper", "evaluate.repeats": SPLITS})
    splits = [Split(study, number + 1) for number in range(SPLITS)]
    checks = []
    for name in [*PEERS, "kernel-kmeans"]:
        gaps, errors = [], []
        for split in splits:
            table = split.codes(name)
            features = table.iloc[:, 4:].to_numpy()
            if name in PEERS:
                expected, predicted = PEERS[name](split)
            else:
                svm = LinearSVC(random_state=0).fit(features[split.train], split.labels)
                expected, predicted = None, svm.predict(features[~split.train])
            ours = table.predicted[~split.train]
            gaps.append(split.accuracy(ours) - split.accuracy(predicted))
            if expected is not None:
                errors.append(float(np.abs(features[~split.train] - expected).max()))
            if name == "knn":
                checks.append(bool((ours == predicted).all()))
        checks += [abs(float(np.mean(gaps))) <= ONE_POINT, *(error < 1e-7 for error in errors)]
        features_note = f", features within {max(errors):.1e}" if errors else ""
        print(
            f"{files[0].parent.name}, {name}: {100 * np.mean(gaps):+.2f} points of accuracy "
            f"(one split: up to {100 * np.abs(gaps).max():.2f}){features_note}"
        )
    return checks
