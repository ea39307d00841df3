"""The search for a short query in long takes, on arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nnksc import _native
from nnksc._native import Error, Recording


class Occurrence(NamedTuple):
    """The frames `start:stop` of the take at position `take`, and their distance from the query."""

    take: int
    start: int
    stop: int
    distance: float


def dtw_search(
    query: ArrayLike | Recording,
    takes: ArrayLike | Recording | Sequence[ArrayLike | Recording],
    *,
    top: int = 1,
    threads: int | None = None,
) -> list[Occurrence]:
    """The `top` stretches of some takes that are nearest to a query by DTW, the nearest first.

    The query is (channels, frames), one channel's frames, a Recording, or a DataFrame of frames ×
    channels. `takes` is one such take, a list of them, or (takes, channels, frames). No two
    stretches share a frame. The values are compared as they are, with no band.

    >>> dtw_search([1, 2], [0, 0, 1, 2, 0])
    [Occurrence(take=0, start=2, stop=4, distance=0.0)]
    """
    if top < 1:
        raise Error(f"top is {top}\n  hint: give a whole number from 1")
    found = _native.dtw_search([query], _as_cases(takes, query), top, threads)
    return [Occurrence(*fields) for fields in found]


def _as_cases(takes: Any, query: Any) -> Any:
    """A table is one take. Only beside a query of one channel are a plain array's rows takes."""
    has_channels_in_rows = getattr(takes, "ndim", 0) == 2 and np.ndim(query) != 1
    return [takes] if has_channels_in_rows or hasattr(takes, "columns") else takes
