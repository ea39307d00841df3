"""The repetitions in a take that is already in memory."""

import json
from typing import Any

from numpy.typing import ArrayLike

from nnksc import _native
from nnksc._settings import Settings, assignments


def repetitions(
    take: ArrayLike | _native.Recording,
    rate: float | None = None,
    *,
    channel: str | None = None,
    settings: Settings | None = None,
) -> list[dict[str, Any]]:
    """Each repetition in a `Recording`, a DataFrame, or an array of (channels, frames).

    They are those of `count`, so frames count from 1 and ends are included. `rate` is in Hz, for a
    take that has none. `channel` names the one whose range is given. `settings` are the keys that
    `count` takes, as in `{"segment.period": "2 s"}`.
    """
    [count] = json.loads(_native.count([take], rate, assignments(settings), channel))
    found: list[dict[str, Any]] = count["repetitions"]
    return found
