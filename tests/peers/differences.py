"""Shuffles labels and plants differences in UI-PRMD, and counts what `compare` finds."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from study import Array, Study

PEOPLE = REPETITIONS = 10
LEVEL = 0.05
BUMP_DEGREES = 15
# A bump is a raised cosine that takes this share of a repetition.
BUMP_WIDTH = 0.25
# With a change of pace alone, the second class is ahead or behind by this share in the middle.
LEAD = 0.1
# At an uneven pace, each repetition is ahead or behind by up to these shares in two slow waves.
UNEVEN_LEADS = (0.15, 0.06)
KEYS: dict[str, object] = {
    "data.name": "{label}_s{subject}_t{trial}.npy",
    "data.axes": ["frame", "channel"],
    "prepare.angles": ["*"],
}


def paced(take: Array, leads: Array) -> Array:
    times = np.linspace(0, 1, len(take))
    phases = times + leads @ np.sin(np.pi * np.outer(np.arange(1, len(leads) + 1), times))
    return np.column_stack([np.interp(phases, times, channel) for channel in take.T])


def bumped(take: Array, channel: int, middle: float) -> Array:
    offsets = np.clip((np.linspace(0, 1, len(take)) - middle) / BUMP_WIDTH, -0.5, 0.5)
    take = take.copy()
    take[:, channel] += BUMP_DEGREES * np.cos(np.pi * offsets) ** 2
    return take


class Trial:
    """The correct repetitions of one exercise, dealt at random into two classes."""

    def __init__(self, folder: Path, takes: list[Array], seed: int) -> None:
        self.folder, self.takes = folder, takes
        self.random = np.random.default_rng(seed)
        halves = np.tile(np.arange(REPETITIONS) % 2, (PEOPLE, 1))
        self.classes = self.random.permuted(halves, axis=1).ravel()
        self.channel = int(self.random.choice(np.flatnonzero(np.ptp(takes[0], axis=0) > 0.01)))
        self.middle = self.random.uniform(0.25, 0.75)

    def change_second_class(self, change: Callable[[Array], Array]) -> None:
        pairs = zip(self.takes, self.classes, strict=True)
        self.takes = [change(take) if is_second else take for take, is_second in pairs]

    def compare(self, align: str = "dtw") -> Any:
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            for number, (take, label) in enumerate(zip(self.takes, self.classes, strict=True)):
                name = f"{'ab'[label]}_s{number // REPETITIONS}_t{number}.npy"
                np.save(Path(scratch, name), (take + 180) % 360 - 180)
            study = Study(Path(scratch), [Path(scratch, "*.npy")], KEYS)
            return study.call("compare", "a", "b", "--align", align)

    def within_person(self) -> dict[str, bool]:
        result = self.compare()
        is_of_pace = bool(result["timing"]["differences"]) or result["duration"]["p"] <= LEVEL
        is_of_size = bool(result["differences"])
        return {"any difference": is_of_size or is_of_pace, "one of size": is_of_size}

    def by_person(self) -> dict[str, bool]:
        self.classes = np.repeat(self.random.permutation(PEOPLE) % 2, REPETITIONS)
        return self.within_person()

    def bump(self, is_uneven: bool = False) -> dict[str, bool]:
        self.change_second_class(lambda take: bumped(take, self.channel, self.middle))
        if is_uneven:
            leads = self.random.uniform(-1, 1, (len(self.takes), 2)) * UNEVEN_LEADS
            self.takes = [paced(take, lead) for take, lead in zip(self.takes, leads, strict=True)]
        counts = {}
        for align in ("dtw", "linear"):
            result = self.compare(align)
            channel = result["curves"][self.channel]["channel"]
            first = [found for found in result["differences"][:1] if found["channel"] == channel]
            counts[f"first by {align}"] = bool(first)
            counts[f"and within a third by {align}"] = any(
                abs(found["difference"] - BUMP_DEGREES) <= BUMP_DEGREES / 3 for found in first
            )
        return counts

    def uneven_bump(self) -> dict[str, bool]:
        return self.bump(is_uneven=True)

    def pace(self) -> dict[str, bool]:
        lead = self.random.choice([-LEAD, LEAD], 1)
        self.change_second_class(lambda take: paced(take, lead))
        warped, stretched = self.compare(), self.compare("linear")
        return {
            "timing": bool(warped["timing"]["differences"]),
            "size by dtw": bool(warped["differences"]),
            "size by linear": bool(stretched["differences"]),
        }


KINDS: dict[str, Callable[[Trial], dict[str, bool]]] = {
    "within-person": Trial.within_person,
    "by-person": Trial.by_person,
    "bump": Trial.bump,
    "uneven-bump": Trial.uneven_bump,
    "pace": Trial.pace,
}


def repetitions(data: Path, exercise: str) -> list[Array]:
    files = sorted(data.glob(f"Segmented Movements/Kinect/Angles/m{exercise}_*"))
    if len(files) != PEOPLE * REPETITIONS:
        raise SystemExit(f"{data} has {len(files)} correct repetitions of exercise {exercise}")
    return [np.unwrap(np.loadtxt(file, delimiter=","), period=360, axis=0) for file in files]


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run differences", description=__doc__)
    parser.add_argument("data", type=Path, help='the folder that holds "Segmented Movements"')
    parser.add_argument("--exercises", nargs="+", default=["01", "05", "07", "09"])
    parser.add_argument("--trials", type=int, default=200, help="of each kind, over the exercises")
    parser.add_argument("--only", choices=KINDS, nargs="+", help="these kinds of trial")
    arguments = parser.parse_args()
    exercises = [repetitions(arguments.data, exercise) for exercise in arguments.exercises]
    for kind in arguments.only or KINDS:
        seeds = range(arguments.trials)
        rows = [
            KINDS[kind](Trial(folder, exercises[seed % len(exercises)], seed)) for seed in seeds
        ]
        shares = (f"{name} {np.mean([row[name] for row in rows]):.1%}" for name in rows[0])
        print(f"{kind:<15}{', '.join(shares)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
