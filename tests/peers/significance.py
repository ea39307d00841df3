"""Holds `compare` against spm1d's nonparametric tests: their statistic, threshold and speed."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from spm1d.stats import nonparam

from study import Array, Study
from timing import report, warm

PHASES = 101
LEVEL = 0.05
PERMUTATIONS = 10_000
TOLERANCE = 1e-9
# Two estimates of one quantile are rarely further apart than so many standard errors.
STANDARD_ERRORS = 3.5


@dataclass(frozen=True)
class Design:
    """How many people each class has. Each has one recording in it."""

    first: int
    second: int
    is_paired: bool
    is_exact: bool
    channels: int = 1

    def __str__(self) -> str:
        people = f"{self.first} pairs" if self.is_paired else f"{self.first} against {self.second}"
        return f"{people}, {self.channels} channel{'s' * (self.channels > 1)}"

    def cases(self) -> Array:
        """Cases × 80 frames × channels of smooth noise, with a bump in the second class."""
        waves = np.sin(np.outer(np.arange(1, 9), np.linspace(0.2, 3, 80)))
        shape = (self.first + self.second, self.channels, len(waves))
        cases = np.random.default_rng(self.first).normal(size=shape) @ waves
        cases[self.first :, 0, 30:50] += 6 * np.hanning(20)
        return np.asarray(cases.transpose(0, 2, 1))

    def study(self, folder: Path) -> Study:
        labels = np.repeat(["a", "b"], [self.first, self.second])
        people = np.arange(len(labels)) % (self.first if self.is_paired else len(labels))
        np.savez(folder / "takes.npz", X=self.cases(), y=labels, subject=people)
        axes = ["recording", "frame", "channel"]
        return Study(folder, [folder / "takes.npz"], {"data.group": "subject", "data.axes": axes})

    def spm1d(self, cases: Array) -> Any:
        """Its two-tailed test of cases × frames, which are stretched as its users stretch them."""
        frames, phases = np.linspace(0, 1, cases.shape[1]), np.linspace(0, 1, PHASES)
        curves = np.array([np.interp(phases, frames, case) for case in cases])
        test = nonparam.ttest_paired if self.is_paired else nonparam.ttest2
        iterations = -1 if self.is_exact else PERMUTATIONS
        statistic = test(curves[self.first :], curves[: self.first])
        return statistic.inference(LEVEL, two_tailed=True, iterations=iterations)

    def spm1d_of_each_channel(self, cases: Array) -> list[Any]:
        return [self.spm1d(cases[:, :, channel]) for channel in range(self.channels)]


DESIGNS = [
    Design(10, 10, is_paired=True, is_exact=True),
    Design(24, 24, is_paired=True, is_exact=False),
    Design(7, 7, is_paired=False, is_exact=True),
    Design(20, 26, is_paired=False, is_exact=False),
]
LARGE = [
    Design(500, 500, is_paired=False, is_exact=False),
    Design(24, 24, is_paired=True, is_exact=False, channels=6),
]


def agreement(folder: Path) -> list[bool]:
    np.random.seed(0)
    checks = []
    for design in DESIGNS:
        ours = design.study(folder).call("compare", "a", "b", "--align", "linear")
        theirs = design.spm1d(design.cases()[:, :, 0])
        error = np.max(np.abs(ours["curves"][0]["statistic"] - theirs.z))
        # Our threshold must cut off the same share of spm1d's maxima, of which it interpolates two.
        maxima = theirs.mgr.Z
        beyond = np.mean(maxima > ours["threshold"])
        sampling_error = np.sqrt(2 * LEVEL * (1 - LEVEL) / PERMUTATIONS)
        allowed = 1 / len(maxima) if design.is_exact else STANDARD_ERRORS * sampling_error
        checks += [bool(error <= TOLERANCE), bool(abs(beyond - LEVEL) <= allowed)]
        print(
            f"compare, {design}: t is {error:.0e} off spm1d's; "
            f"the threshold is {ours['threshold']:.3f}, and spm1d's {theirs.zstar:.3f}"
        )
    return checks


def benchmark(folder: Path) -> None:
    import nnksc

    print("compare --align linear on one thread, with its reading; spm1d has its arrays")
    for design in DESIGNS + LARGE:
        study = design.study(folder)
        command = functools.partial(
            study.call, "compare", "a", "b", "--align", "linear", "--threads", "1"
        )
        python = functools.partial(
            nnksc.compare, study.manifest, "a", "b", align="linear", threads=1
        )
        theirs = functools.partial(design.spm1d_of_each_channel, design.cases())
        report(str(design), {"command": warm(command), "Python": warm(python)}, {"spm1d": theirs})
