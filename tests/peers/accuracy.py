"""Scores the default model on archive sets, each a folder with NAME_TRAIN.ts and NAME_TEST.ts."""

import argparse
import functools
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier, RocketClassifier
from aeon.datasets import load_from_ts_file

from study import Study
from timing import best, timed

# The training half is cut into this many folds.
FOLDS = 5
# The cut is repeated, as one cross-validation of a small set is noisy.
REPEATS = 4
# MiniRocket's kernels are this long.
MINIROCKET_FRAMES = 9
Settings = dict[str, object]


def halves(folder: Path) -> Settings:
    names = {"data.train": "TRAIN", "data.test": "TEST"}
    return {key: str(folder.resolve() / f"{folder.name}_{half}.ts") for key, half in names.items()}


def fit_and_predict(peer: Any, train: Any, test: Any) -> None:
    peer(n_jobs=os.cpu_count()).fit(*train).predict(test)


def official(scratch: Path, folder: Path) -> None:
    files = halves(folder)
    study = Study(scratch, [], files)

    def cold() -> float:
        study.clear()
        return timed(lambda: study.call("run"))

    seconds = best(cold)
    row = study.call("run")["results"][0]
    with_all_atoms = study.call("run", "--set", "model.atom_share=1")["results"][0]["accuracy"]
    print(
        f"{folder.name:<26}{row['accuracy']:7.2%}"
        f" ({with_all_atoms:.2%} with every recording an atom),"
        f" {row['atoms']:.0f} atoms, {row['atoms_per_code']:.1f} a code,"
        f" DS {row['worst_ds']:.2%}, {seconds:.2f} s",
        end="",
    )
    train, (test_series, _) = (load_from_ts_file(str(path)) for path in files.values())
    train_series, _ = train
    # Both peers need series of one length.
    if isinstance(train_series, np.ndarray) and train_series.shape[2] >= MINIROCKET_FRAMES:
        for peer in (RocketClassifier, MiniRocketClassifier):
            work = functools.partial(fit_and_predict, peer, train)
            work(test_series[:2])
            print(f", {peer.__name__} {timed(functools.partial(work, test_series)):.2f} s", end="")
    print(flush=True)


def inner_splits(scratch: Path, folder: Path) -> list[Settings]:
    """Stratified folds of the training half, as files. A class may be too small for `folds`."""
    head, body = Path(str(halves(folder)["data.train"])).read_text().split("@data\n")
    lines = np.array(body.splitlines(), dtype=object)
    splits = []
    labels = [line.rsplit(":", 1)[1] for line in lines]
    for repeat in range(REPEATS):
        order = np.lexsort((np.random.default_rng(repeat).random(len(lines)), labels))
        for fold in range(FOLDS):
            is_held = np.isin(np.arange(len(lines)), order[fold::FOLDS])
            split: Settings = {}
            for key, part in (("data.train", lines[~is_held]), ("data.test", lines[is_held])):
                path = scratch / f"{folder.name}-{repeat}-{fold}-{key}.ts"
                path.write_text("\n".join([head + "@data", *part, ""]))
                split[key] = str(path)
            splits.append(split)
    return splits


def parts(views: list[str]) -> dict[str, Settings]:
    """The default, and the default less one part at a time."""

    def only(keeps: Callable[[str], bool]) -> Settings:
        return {"distance.views": [name for name in views if keeps(name)]}

    def without(signal: str) -> Settings:
        return only(lambda name: not name.startswith(signal))

    signals = ("raw", "centred", "zscore", "derivative", "direction", "integral", "spread")
    fixed: Settings = {"gram.sigma_scale": 1, "model.atom_share": 0.5, "model.sparsity": 8}
    channel_views = sum(":" in name for name in views)
    weights = [1 / channel_views * 3 if ":" in name else 1 for name in views]
    return {
        "default": {},
        "one z-scored view": {"distance.normalize": "zscore"},
        "no views of single channels": only(lambda name: ":" not in name),
        **{f"no {signal} views": without(signal) for signal in signals},
        "weights not learned": {"distance.views": views, "distance.weights": weights},
        "nothing cross-validated": fixed | {"model.beta": 1},
        "2 atoms a class": {"model.atoms_per_class": 2},
        "T = 4": {"model.sparsity": 4},
        "atoms start as samples": {"model.start": "samples"},
        "every recording an atom": {"model.atom_share": 1},
        "the paper's preset": {"preset": "paper"},
    }


def ablation(scratch: Path, folders: list[Path]) -> None:
    table: dict[str, list[float]] = {}
    for folder in folders:
        splits = inner_splits(scratch, folder)
        views = Study(scratch, [], splits[0]).call("plan")["data"]["views"]
        for name, settings in parts(views).items():
            studies = (Study(scratch, [], split | settings, is_cold=False) for split in splits)
            scores = [study.call("run")["results"][0]["accuracy"] for study in studies]
            table.setdefault(name, []).append(100 * float(np.mean(scores)))
    for name, scores in table.items():
        print(f"{name:<30}{np.mean(scores):6.2f}  ", *(f"{score:5.1f}" for score in scores))


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run accuracy", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument(
        "--parts",
        action="store_true",
        help="leave the test halves alone, and cross-validate what each part contributes",
    )
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="aeon|sklearn")
    if arguments.parts:
        ablation(scratch, arguments.folders)
    else:
        for folder in arguments.folders:
            official(scratch, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
