"""Labels frames as they come."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nnksc import _native

Row = dict[str, Any]


class Delay(NamedTuple):
    """A row comes out at most this long after its end."""

    frames: int
    """They are at the model's rate."""
    seconds: float | None
    """A model with no rate has none."""


class Stream:
    """What a model's `stream()` gives. Its rows do not depend on how the frames are divided."""

    def __init__(
        self, native: _native.Stream, channels: int, rows_of: Callable[[str], list[Row]]
    ) -> None:
        self.delay = Delay(*native.delay())
        self._native = native
        self._channels = channels
        self._rows_of = rows_of
        self._has_frames_first: bool | None = None

    def push(self, frames: ArrayLike | _native.Recording) -> list[Row]:
        """Takes the next frames, and gives the rows of the timeline that they settle.

        They are an array of (channels, frames), one frame's values, a DataFrame or a `Recording`.
        An array of (frames, channels) will do if the first push is not square. NaN is a gap.
        """
        if not isinstance(frames, _native.Recording) and not hasattr(frames, "columns"):
            values = np.asanyarray(frames)
            if values.size == 0:
                return []
            frames = self._by_channel(values)
        return self._rows_of(self._native.advance([frames]))

    def finish(self) -> list[Row]:
        """Ends the stream, and gives the remaining rows."""
        return self._rows_of(self._native.advance(None))

    def _by_channel(self, values: np.ndarray) -> np.ndarray:
        """The first array settles which way round all are, so that a square one is not guessed."""
        if values.ndim < 2:
            return values.reshape((1, -1) if self._channels == 1 else (-1, 1))
        if values.shape == (1, 1):
            return values
        if self._has_frames_first is None and self._channels in values.shape:
            self._has_frames_first = len(values) != self._channels
        return values.T if self._has_frames_first else values
