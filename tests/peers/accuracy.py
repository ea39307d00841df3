"""Scores the default model on archive sets, each a folder with NAME_TRAIN.ts and NAME_TEST.ts."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from study import Study

Settings = dict[str, object]


def halves(folder: Path) -> Settings:
    names = {"data.train": "TRAIN", "data.test": "TEST"}
    return {key: str(folder.resolve() / f"{folder.name}_{half}.ts") for key, half in names.items()}


def official(scratch: Path, folder: Path) -> float:
    """Test rows that copy a training row count, as they do in the published figures."""
    row = Study(scratch, [], halves(folder)).call("run")["results"][0]
    accuracy = float(row.get("accuracy_with_copies") or row["accuracy"])
    print(
        f"{folder.name:<28}{accuracy:7.2%}, {row['atoms']:.0f} atoms,"
        f" {row['atoms_per_code']:.1f} a code, DS {row['worst_ds']:.2%}",
        flush=True,
    )
    return accuracy


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run accuracy", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    scores = [official(scratch, folder) for folder in parser.parse_args().folders]
    print(f"{'mean':<28}{np.mean(scores):7.2%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
