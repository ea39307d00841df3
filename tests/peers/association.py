"""Kernel PCA association beside scikit-learn's, and the gap filler beside cubic interpolation."""

import argparse
import functools
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import ezc3d
import numpy as np
import pandas as pd
from nnksc import Association
from scipy.interpolate import CubicSpline
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

import samples
from study import Array, command, nnksc
from timing import best, peak_megabytes, report, timed, warm

# Patterns, columns, σ and components.
SHAPES = [(500, 2, 0.3, 20), (5000, 2, 0.3, 40), (5000, 10, 1.5, 150)]
# A solver is compared only if its potentials are ours to within this.
EQUAL = 1e-3
SOLVERS = ["arpack", "randomized", "dense"]
ONE_THREAD = ["--threads", "1"]


def patterns(path: Path, count: int, columns: int, seed: int) -> Array:
    """Writes and returns points near a curved sheet of half as many dimensions."""
    random = np.random.default_rng(seed)
    bends = np.random.default_rng(0)
    sheet = random.uniform(-1, 1, (count, columns // 2))
    values = 1.4 * np.sin(sheet @ bends.normal(0, 2, (columns // 2, columns)))
    values = (values + random.normal(0, 0.1, values.shape)).round(6)
    pd.DataFrame(values).add_prefix("c").to_csv(path, index=False)
    return np.asarray(values)


def potentials(fitted: Array, asked: Array, sigma: float, components: int, solver: str) -> Array:
    kernel, rows = (rbf_kernel(points, fitted, gamma=0.5 / sigma**2) for points in (fitted, asked))
    spherical = 1 - 2 * rows.mean(1) + kernel.mean()
    pca = KernelPCA(components, kernel="precomputed", eigen_solver=solver, random_state=0)
    return np.asarray(spherical - (pca.fit(kernel).transform(rows) ** 2).sum(1))


def fit_and_score(estimator: Association, fitted: Array, asked: Array) -> Array:
    return estimator.fit(fitted).potential(asked)


def benchmark(folder: Path) -> None:
    print("associate fit and then score, on one thread")
    table, fresh, model, out = (folder / name for name in ("a.csv", "b.csv", "m.nnksc", "out.csv"))
    for count, columns, sigma, components in SHAPES:
        fitted = patterns(table, count, columns, 0)
        asked = patterns(fresh, count, columns, 1)

        def ours(sigma: float = sigma, q: int = components) -> None:
            nnksc("associate", "fit", table, "--out", model, "--sigma", sigma, "-q", q, *ONE_THREAD)
            nnksc("associate", "score", model, fresh, "--out", out, *ONE_THREAD)

        seconds = best(functools.partial(timed, ours))
        found = pd.read_csv(out).potential
        theirs = functools.partial(potentials, fitted, asked, sigma, components)
        errors = {solver: np.abs(theirs(solver) - found).max() for solver in SOLVERS}
        work = {
            solver: functools.partial(theirs, solver)
            for solver in SOLVERS
            if errors[solver] < EQUAL
        }
        estimator = Association(sigma=sigma, components=components, threads=1)
        in_python = warm(functools.partial(fit_and_score, estimator, fitted, asked))
        report(
            f"{count} × {columns}, q = {components}",
            {"command": seconds, "Python": in_python},
            work,
        )
        differences = (f"{solver} {error:.0e}" for solver, error in errors.items())
        print("    potentials differ by", ", ".join(differences))

    pd.read_csv(fresh).head(500).drop(columns="c0").to_csv(fresh, index=False)
    recall = functools.partial(nnksc, "associate", "recall", model, fresh, "--threads")
    single, double = (timed(functools.partial(recall, threads)) for threads in (1, 2))
    print(f"  {'recall of 500 rows':<32}{single:8.4f} s   two threads {single / double:.2f}×")
    patterns(table, 50_000, 10, 0)
    fit = command("associate", "fit", table, "--out", model)
    peak: list[float] = []
    seconds = timed(lambda: peak.append(peak_megabytes(fit)))
    print(f"  {'50000 × 10, all chosen':<32}{seconds:8.4f} s   on all threads, {peak[0]:.0f} MB")


def markers(take: Path) -> tuple[Array, int]:
    """Frames × markers × 3 in mm, and the frames of a second."""
    if take.suffix == ".c3d":
        file = ezc3d.c3d(str(take))
        point = file["parameters"]["POINT"]
        values = file["data"]["points"][:3].T
        rate = point["RATE"]["value"][0]
        unit = (point["UNITS"]["value"] or ["mm"])[0]
    else:
        lines = [line for line in take.read_text().splitlines() if line.strip()]
        rate, _, _, count, unit = lines[2].split()[:5]
        rows = io.StringIO("\n".join(lines[5:]))
        table = pd.read_csv(rows, sep="\t", header=None, usecols=range(2, 2 + 3 * int(count)))
        values = table.to_numpy().reshape(-1, int(count), 3)
    return values * (1000 if unit == "m" else 1), round(float(rate))


def rms_distance(found: Array, truth: Array) -> float:
    return float(np.sqrt(((found - truth) ** 2).sum(1).mean()))


def gap_errors(folder: Path, take: Path) -> Iterator[tuple[float, float]]:
    """Our error and the spline's, for each marker that is seen throughout the middle second."""
    values, second = markers(take)
    gap = np.arange(second) + (len(values) - second) // 2
    for marker in range(values.shape[1]):
        truth, hidden = values[:, marker], values.copy()
        if gap[0] < second // 2 or np.isnan(truth[gap[0] - 1 : gap[-1] + 2]).any():
            continue
        hidden[gap, marker] = np.nan
        samples.trc(folder / "take.trc", hidden.reshape(len(values), -1))
        nnksc("associate", "fill", folder / "take.trc", "--out", folder / "filled.csv")
        ours = pd.read_csv(folder / "filled.csv").to_numpy()[gap, 1 + 3 * marker : 4 + 3 * marker]
        seen = np.flatnonzero(~np.isnan(hidden[:, marker, 0]))
        cubic = CubicSpline(seen, truth[seen])(gap)
        yield rms_distance(ours, truth[gap]), rms_distance(cubic, truth[gap])


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run association", description=__doc__)
    parser.add_argument("takes", type=Path, nargs="+", help="C3D or TRC files")
    for take in parser.parse_args().takes:
        if errors := list(gap_errors(folder, take)):
            ours, cubic = np.transpose(errors)
            print(
                f"{take.name}: median RMS error {np.nanmedian(ours):.1f} mm, cubic",
                f"{np.median(cubic):.1f} mm; better for {(ours < cubic).sum()} of {len(ours)}",
                f"markers, {np.isnan(ours).sum()} left open; worst {np.nanmax(ours):.0f} mm,",
                f"cubic {cubic.max():.0f} mm",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
