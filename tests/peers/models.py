"""Measures exported models on archive sets, each a folder with NAME_TRAIN.ts and NAME_TEST.ts."""

import argparse
import os
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.datasets import load_from_ts_file
from sklearn.metrics import roc_auc_score

from accuracy import halves
from study import PLAIN, Array, Study, nnksc, write_ts
from timing import best, timed

NOISE_RECORDINGS = 200
LEFT_OUT_CLASSES = 4
# Only this many of the test half are searched, as every query is ranked against all of them.
MOST_SEARCHED = 1000


def mean_average_precision(rankings: list[list[int]], labels: Array) -> float:
    """Each query is itself left out of its ranking."""
    precisions = []
    for query, ranking in enumerate(rankings):
        ranks = 1 + np.flatnonzero(
            [labels[match] == labels[query] for match in ranking if match != query]
        )
        precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(precisions))


class Archive:
    def __init__(self, scratch: Path, folder: Path) -> None:
        self.scratch = scratch
        self.files = halves(folder)
        self.train, self.test = (Path(str(file)) for file in self.files.values())
        self.model = self.export("model")

    def export(self, name: str, **keys: object) -> Path:
        settings = self.files | {key.replace("_", ".", 1): value for key, value in keys.items()}
        path = self.scratch / f"{name}.nnksc"
        Study(self.scratch, [], settings, is_cold=False).call("export", "model", str(path))
        return path

    def part(self, half: Path, name: str, keeps: Any) -> Path:
        """The recordings of a half for whose position and label `keeps` holds."""
        head, body = half.read_text().split("@data\n")
        lines = [
            line
            for position, line in enumerate(body.splitlines())
            if keeps(position, line.split(":")[-1])
        ]
        path = self.scratch / f"{name}.ts"
        path.write_text("\n".join([head + "@data", *lines, ""]))
        return path

    def refused(self, model: Path, file: Path) -> float:
        rows = nnksc("predict", model, file)["predictions"]
        return float(np.mean([row["label"] is None for row in rows]))

    def unknowns(self) -> dict[str, float]:
        codes = Study(self.scratch, [], self.files, is_cold=False).table("codes")
        rows = nnksc("predict", self.model, self.test)["predictions"]
        same = codes.predicted[codes.role == "test"] == [row["best_label"] for row in rows]
        series, _ = load_from_ts_file(str(self.train))
        random = np.random.default_rng(0)
        frames = np.concatenate([case.T for case in series])
        drawn = random.integers(len(series), size=NOISE_RECORDINGS)
        shapes = (series[index].T.shape for index in drawn)
        noise = [random.normal(frames.mean(0), frames.std(0), shape) for shape in shapes]
        classes = sorted(set(codes.label))
        return {
            "same as run": float(same.mean()),
            "noise refused": self.refused(self.model, write_ts(self.scratch / "noise.ts", noise)),
            "real refused": float(np.mean([row["label"] is None for row in rows])),
            **(self.left_out(classes) if len(classes) > 2 else {}),
        }

    def left_out(self, classes: list[str]) -> dict[str, float]:
        figures = []
        for name in classes[:LEFT_OUT_CLASSES]:
            others = self.part(self.train, "others", lambda _, label, name=name: label != name)
            model = self.export("less", data_train=str(others))
            rows = pd.DataFrame(nnksc("predict", model, self.test)["predictions"])
            is_new = rows.file_label == name
            areas = (roc_auc_score(is_new, rows[column]) for column in ("strangeness", "novelty"))
            figures.append([rows.label[is_new].isna().mean(), *areas])
        names = ["new class refused", "AUC of strangeness", "of novelty"]
        return dict(zip(names, np.mean(figures, axis=0), strict=True))

    def search(self) -> dict[str, float]:
        file = self.part(self.test, "collection", lambda position, _: position < MOST_SEARCHED)
        _, labels = load_from_ts_file(str(file))
        plain = Study(self.scratch, [file], PLAIN, is_cold=False).matrix("distances")

        def by_codes(model: Path) -> float:
            more = ["--top", MOST_SEARCHED, "--artifacts", self.scratch / "artifacts"]
            queries = nnksc("search", model, file, "--in", file, *more)["queries"]
            places = {query["id"]: position for position, query in enumerate(queries)}
            rankings = [[places[match["id"]] for match in query["matches"]] for query in queries]
            return mean_average_precision(rankings, labels)

        return {
            "MAP of DTW": mean_average_precision(np.argsort(plain).tolist(), labels),
            "of codes": by_codes(self.model),
            "without labels": by_codes(self.export("unlabelled", data_labels=False)),
        }

    def warm_start(self) -> dict[str, float]:
        """The model of the training half lends its atoms to a study of other recordings."""
        file = self.part(self.test, "collection", lambda position, _: position < MOST_SEARCHED)
        errors = {}
        for preset in ("paper", "none"):
            keys = {"evaluate.repeats": 20, "model.max_iterations": 1, "model.restarts": 1}
            starts: dict[str, dict[str, object]] = {
                "samples": {"model.start": "samples"},
                "clusters": {"model.start": "clusters"},
                "warm": {"model.warm_start": str(self.export("lender", preset=preset))},
            }
            for name, start in starts.items():
                study = Study(
                    self.scratch, [file], start | keys | {"preset": preset}, is_cold=False
                )
                row = study.call("run")["results"][0]
                errors[f"{name} ({preset})"] = row["tune_reconstruction_error"]
        return errors

    def speed(self) -> None:
        first_only = self.part(self.test, "one", lambda position, _: position == 0)
        series, labels = load_from_ts_file(str(self.train))
        asked, _ = load_from_ts_file(str(self.test))
        peer = KNeighborsTimeSeriesClassifier(distance="dtw").fit(series, labels)
        peer.predict(asked[:1])
        theirs = best(lambda: timed(lambda: peer.predict(asked[:1])))

        def seconds(file: Path) -> float:
            command = [os.environ["NNKSC"], "predict", str(self.model), str(file)]
            return timed(lambda: subprocess.run(command, capture_output=True, check=True))

        single = best(lambda: seconds(first_only))
        batch = best(lambda: seconds(self.test))
        print(f"  one prediction {1e3 * single:.1f} ms, aeon's 1-NN {1e3 * theirs:.1f} ms;", end="")
        print(f" {len(asked) / batch:.0f} a second in a batch", flush=True)


def main(scratch: Path) -> None:
    parts = ["unknowns", "search", "warm_start", "speed"]
    parser = argparse.ArgumentParser(prog="tests/peers/run models", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    for folder in arguments.folders:
        print(folder.name)
        archive = Archive(scratch, folder)
        for part in arguments.only or parts:
            if shares := getattr(archive, part)():
                print(
                    " ",
                    ", ".join(f"{name} {share:.2%}" for name, share in shares.items()),
                    flush=True,
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
