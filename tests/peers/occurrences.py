"""Subsequence DTW through the command and Python, beside tslearn's and dtaidistance's."""

import functools
import itertools
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from dtaidistance import dtw_ndim
from dtaidistance.subsequence.dtw import subsequence_alignment
from nnksc import NNKSCClassifier, Occurrence, dtw_search
from tslearn.metrics import dtw_subsequence_path

from study import Array, Shape, command, nnksc, write_ts
from timing import best, report, timed, warm

TOLERANCE = 1e-9
CHECKED_MATCHES = 5
ONE_THREAD = ("--threads", "1")
QUERIES = 100
COLLECTION = 600
# The recordings beyond those two counts train the model.
COLLECTIONS = [Shape(1000, 100, 100, 6, classes=10), Shape(1000, 144, 144, 9)]


@dataclass(frozen=True)
class Case:
    query_frames: int
    take_frames: int
    channels: int

    def __str__(self) -> str:
        return f"{self.query_frames} in {self.take_frames} × {self.channels}"

    def series(self, seed: int = 0) -> tuple[Array, Array]:
        """A take of smooth noise, and as the query a noisy and faster copy of a part of it."""
        random = np.random.default_rng(seed)
        noise = pd.DataFrame(random.normal(size=(self.take_frames, self.channels)))
        take = 5 * noise.ewm(alpha=0.1).mean().to_numpy()
        frames = (1.3 * np.arange(self.query_frames)).astype(int)
        query = take[random.integers(self.take_frames - frames[-1]) + frames]
        query += random.normal(0, 0.1, query.shape)
        return query.round(5), np.ascontiguousarray(take.round(5))


TIMED = [
    Case(20, 100_000, 1),
    Case(100, 2000, 3),
    Case(100, 200_000, 1),
    Case(128, 180_000, 6),
    Case(1000, 30_000, 3),
    Case(240, 10_000, 60),
]


def by_tslearn(query: Array, take: Array, top: int) -> list[Occurrence]:
    """Each match is cut out of its piece of the take, and what is left is searched again."""

    def best_in(start: int, stop: int) -> tuple[Occurrence, int, int]:
        path, distance = dtw_subsequence_path(query, take[start:stop])
        return Occurrence(0, start + path[0][1], start + path[-1][1] + 1, distance), start, stop

    pieces = [best_in(0, len(take))]
    found: list[Occurrence] = []
    while pieces and len(found) < top:
        pieces.sort(key=lambda piece: (piece[0].distance, piece[0].stop))
        match, start, stop = pieces.pop(0)
        found.append(match)
        rest = [(start, match.start), (match.stop, stop)]
        pieces += [best_in(*ends) for ends in rest if ends[0] < ends[1]]
    return found


def by_dtaidistance(query: Array, take: Array) -> object:
    if query.shape[1] == 1:
        query, take = query[:, 0], take[:, 0]
    return subsequence_alignment(query, take, penalty=0, use_c=True).best_match().segment


def saved(folder: Path, query: Array, take: Array, ending: str) -> list[object]:
    """Writes both, and gives the arguments that search one for the other."""
    paths = [folder / f"{name}{ending}" for name in ("query", "take")]
    for path, values in zip(paths, (query, take), strict=True):
        if ending == ".csv":
            pd.DataFrame(values).add_prefix("c").to_csv(path, index=False)
        else:
            np.save(path, values)
    axes = ["--set", "data.axes=['frame', 'channel']"] if ending == ".npy" else []
    return ["search", paths[0], "--in", paths[1], *axes, *ONE_THREAD]


def by_command(folder: Path, query: Array, take: Array, top: int) -> list[Occurrence]:
    rows = nnksc(*saved(folder, query, take, ".csv"), "--top", top)["occurrences"]
    return [
        Occurrence(0, row["start_frame"] - 1, row["end_frame"], row["distance"]) for row in rows
    ]


def agreement(folder: Path) -> list[bool]:
    checks = []
    worst = 0.0
    # An offset would make inner products lose digits, and whole numbers make ties.
    changes: list[Callable[[Array], Array]] = [np.copy, lambda values: values + 1e6, np.round]
    cases = itertools.product([3, 37, 150], [300, 20_000], [1, 3, 20], changes)
    for seed, (query_frames, take_frames, channels, change) in enumerate(cases):
        case = Case(query_frames, take_frames, channels)
        query, take = map(change, case.series(seed))
        theirs = by_tslearn(query, take, CHECKED_MATCHES)
        ways = {
            "Python": dtw_search(query.T, take.T, top=CHECKED_MATCHES),
            "the command": by_command(folder, query, take, CHECKED_MATCHES),
        }
        for way, ours in ways.items():
            pairs = list(zip(ours, theirs, strict=True))
            error = max(abs(a.distance - b.distance) / (b.distance or 1) for a, b in pairs)
            worst = max(worst, error)
            are_in_place = all((a.start, a.stop) == (b.start, b.stop) for a, b in pairs)
            checks.append(are_in_place and error <= TOLERANCE)
            if not checks[-1]:
                print(f"{case}, seed {seed}: {way} finds {ours}, and tslearn {theirs}")
    print(f"occurrences: largest relative difference from tslearn: {worst:.1e}")
    return checks


def benchmark(folder: Path) -> None:
    print("Occurrences on one thread: the best from Python and the peers, and ten from files")
    for case in TIMED:
        query, take = case.series()
        by_channel = [np.ascontiguousarray(values.T) for values in (query, take)]
        search = functools.partial(dtw_search, *by_channel, threads=1)
        ours = {"Python": warm(search), "ten": warm(functools.partial(search, top=10))}
        for ending in (".npy", ".csv"):
            line = command(*saved(folder, query, take, ending))
            ours[ending] = warm(
                functools.partial(subprocess.run, line, capture_output=True, check=True)
            )
        dtw_subsequence_path(query, query)
        work: dict[str, Callable[[], object]] = {
            "tslearn": functools.partial(dtw_subsequence_path, query, take),
            "dtaidistance": functools.partial(by_dtaidistance, query, take),
        }
        report(str(case), ours, work)


def many_queries(folder: Path) -> None:
    print(f"{QUERIES} queries among {COLLECTION} recordings by their codes, on one thread")
    for shape in COLLECTIONS:
        series = shape.series()
        searched, training = series[: QUERIES + COLLECTION], series[QUERIES + COLLECTION :]
        labels = np.arange(QUERIES + COLLECTION, shape.count) % shape.classes
        model, cache = folder / "model.nnksc", folder / "codes"
        NNKSCClassifier().fit([case.T for case in training], labels).save(model)
        queries = write_ts(folder / "queries.ts", searched[:QUERIES])
        collection = write_ts(folder / "collection.ts", searched[QUERIES:])
        options = ["--in", collection, "--artifacts", cache, *ONE_THREAD]
        search = functools.partial(nnksc, "search", model, queries, *options)

        def first(search: Callable[[], object] = search, cache: Path = cache) -> float:
            shutil.rmtree(cache, ignore_errors=True)
            return timed(search)

        plain = functools.partial(
            dtw_ndim.distance_matrix_fast,
            np.stack(searched),
            block=((0, QUERIES), (QUERIES, len(searched))),
            compact=True,
            parallel=False,
        )
        report(str(shape), {"first": best(first), "later": warm(search)}, {"dtaidistance": plain})
