"""Scores change points against a table of segments, beside those of ruptures."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import ruptures

from study import Study
from timing import timed

# ruptures gets the best of these, and ten frames a second as nnksc does.
PENALTIES = (1, 2, 3, 5, 7, 10, 15, 20, 30)


def f1(marked: list[int], found: list[int], margin: float) -> float:
    """Each marked change takes the nearest one found that is free and within the margin."""
    free = list(found)
    for change in marked:
        nearest = min(free, key=lambda frame: abs(frame - change), default=None)
        if nearest is not None and abs(nearest - change) <= margin:
            free.remove(nearest)
    return 2 * (len(found) - len(free)) / (len(marked) + len(found)) if marked or found else 1.0


def changes_in(table: pd.DataFrame) -> dict[str, list[int]]:
    return {
        str(name): list(segments.end_frame[:-1]) for name, segments in table.groupby("recording")
    }


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run changes", description=__doc__)
    parser.add_argument("table", type=Path, help="recording,start_frame,end_frame")
    parser.add_argument("takes", type=Path, nargs="+", help="CSV files of channels alone")
    parser.add_argument("--rate", type=float, required=True, help="also the margin, in frames")
    arguments = parser.parse_args()
    marked = changes_in(pd.read_csv(arguments.table))
    rate = arguments.rate

    def score(found: dict[str, list[int]]) -> float:
        return float(np.mean([f1(marked[name], changes, rate) for name, changes in found.items()]))

    keys: dict[str, object] = {"segment.by": "changes", "data.rate": rate}
    study = Study(folder, arguments.takes, keys)
    ours = score(changes_in(study.table("segments")))
    print(f"nnksc: F1 {ours:.3f}, {study.seconds('segment'):.3f} s")

    step = max(1, round(rate / 10))
    takes = {path.stem: pd.read_csv(path)[::step] for path in arguments.takes}

    def theirs(penalty: float) -> dict[str, list[int]]:
        search = ruptures.KernelCPD("rbf", min_size=20)
        scaled = {
            name: ((take - take.mean()) / take.std()).to_numpy() for name, take in takes.items()
        }
        return {
            name: [step * end for end in search.fit_predict(take, pen=penalty)[:-1]]
            for name, take in scaled.items()
        }

    penalty = max(PENALTIES, key=lambda penalty: score(theirs(penalty)))
    best = score(theirs(penalty))
    seconds = timed(lambda: theirs(penalty))
    print(f"ruptures at its best penalty, {penalty}: F1 {best:.3f}, {seconds:.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
