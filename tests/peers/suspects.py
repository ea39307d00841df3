"""Swaps labels in archive sets, and counts the swapped ones among twice as many first suspects."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from accuracy import halves
from study import Study

SWAPPED_SHARE = 0.03


def caught(scratch: Path, folder: Path, seed: int) -> tuple[int, int]:
    """Gives how many of the swapped are caught, and how many there are."""
    study = Study(scratch, [], halves(folder))
    table = study.table("segments").rename(columns={"recording": "id"})[["id", "label"]]
    random = np.random.default_rng(seed)
    swapped = random.choice(len(table), round(SWAPPED_SHARE * len(table)), replace=False)
    classes = set(table.label)
    for row in swapped:
        table.loc[row, "label"] = random.choice(sorted(classes - {table.label[row]}))
    table.to_csv(scratch / "labels.csv", index=False)
    suspects = study.table("suspects", "--set", f"data.labels={scratch / 'labels.csv'}")
    return int(suspects.id[: 2 * len(swapped)].isin(table.id[swapped]).sum()), len(swapped)


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run suspects", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        found, swapped = caught(scratch, folder, arguments.seed)
        print(f"{folder.name:<28}{found:4} of {swapped}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
