"""The cache and the shared file, beside the tools that read Parquet."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow.parquet as pq

from study import PLAIN, Shape, Study, write_ts
from timing import best, peak_megabytes, report, timed

# As nnksc does, pyarrow starts in a new process. A first small file wakes its libraries, untimed.
PYARROW_READ = """
import glob, sys, time
import pyarrow.parquet as pq
pq.read_table(glob.glob(sys.argv[1] + "/segment/*.parquet"))
files = glob.glob(sys.argv[1] + "/distance/*/*.parquet")
start = time.perf_counter()
held = pq.read_table(files) if sys.argv[2] == "all" else [pq.ParquetFile(f).read() for f in files]
print(time.perf_counter() - start)
"""


def agreement(folder: Path) -> list[bool]:
    study = Study(folder, [write_ts(folder / "data.ts", Shape(1100, 5, 9, 2).series())], PLAIN)
    expected = study.matrix("distances")
    shared = str(folder / "shared.parquet")
    study.call("export", "distances", shared)
    read = {
        "pyarrow": pq.read_table(shared)["distance"].to_pylist(),
        "polars": pl.read_parquet(shared)["distance"].to_list(),
        "DuckDB": [row[0] for row in duckdb.read_parquet(shared).select("distance").fetchall()],
    }
    checks = {name: np.array_equal(np.array(rows), expected) for name, rows in read.items()}
    tiles = pq.read_table([str(path) for path in study.cache.glob("distance/*/*.parquet")])
    pairs = expected[np.tril_indices(len(expected), -1)]
    checks["pyarrow, the tiles"] = np.array_equal(np.sort(tiles["distance"]), np.sort(pairs))
    print("; ".join(f"{name}: {'equal' if holds else 'DIFFERS'}" for name, holds in checks.items()))
    return list(checks.values())


def pyarrow_seconds(study: Study, way: str) -> float:
    command = [sys.executable, "-c", PYARROW_READ, str(study.cache), way]
    # `run` holds the peers to one thread, and here both sides have all.
    done = subprocess.run(command, capture_output=True, check=True, env={})
    return float(done.stdout)


def stage_seconds(study: Study, *command: str) -> float:
    return float(study.call(*command)["stages"][2]["seconds"])


def benchmark(folder: Path) -> None:
    print("Stored distances, on all cores")
    for count in (3000, 20_000):
        study = Study(folder, [write_ts(folder / "data.ts", Shape(count, 8, 8, 2).series())], PLAIN)
        peak = peak_megabytes(study.command("run", "--until", "distance"))
        size = sum(path.stat().st_size for path in study.cache.glob("distance/*/*"))
        print(f"  {count} series: {peak:.0f} MB, {2 * size / count / (count - 1):.2f} bytes a pair")
        theirs = min(
            best(functools.partial(pyarrow_seconds, study, way)) for way in ("all", "each")
        )
        for name, command in [
            ("read and checked", ["run", "--until", "distance"]),
            ("and put into one matrix", ["export", "distances", str(folder / "out.npy")]),
        ]:
            ours = best(functools.partial(stage_seconds, study, *command))
            print(f"  {name:<32}{ours:8.4f} s   pyarrow {theirs / ours:.1f}×", flush=True)
        (folder / "out.npy").unlink()
        if count < 10_000:
            sharing(folder, study)


def sharing(folder: Path, study: Study) -> None:
    """nnksc's times are those of the whole process."""
    shared, copy = str(folder / "shared.parquet"), folder / "copy"
    ours = best(lambda: timed(lambda: study.call("export", "distances", shared)))
    table = pq.read_table(shared)
    write = functools.partial(pq.write_table, table, copy, compression="none", use_dictionary=False)
    report("export as one file", ours, {"pyarrow, writing alone": write})
    copy.unlink()

    def cache(*arguments: str) -> float:
        shutil.rmtree(copy, ignore_errors=True)
        command = [study.command("run")[0], "cache", *arguments]
        return timed(lambda: subprocess.run(command, capture_output=True, check=True))

    def copy_tree() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(study.cache, copy)

    for name, arguments in [
        ("push to a folder", ["push", str(copy), "--artifacts", str(study.cache)]),
        ("pull from a folder", ["pull", str(study.cache), "--artifacts", str(copy)]),
    ]:
        report(name, best(functools.partial(cache, *arguments)), {"a bare copy": copy_tree})
    shutil.rmtree(copy)
