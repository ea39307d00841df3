"""Sparse, readable models of motion recordings, and fast exact DTW.

>>> import nnksc
>>> nnksc.dtw_matrix([[0, 0]], [[3, 4]])
array([[5.]])
"""

import importlib
from typing import TYPE_CHECKING

from nnksc._commands import (
    compare,
    count,
    export,
    inspect,
    plan,
    predict,
    report,
    run,
    search,
    sweep,
)
from nnksc._files import SharedMatrix, load, load_matrix, read
from nnksc._native import VERSION, Error, NNKSCWarning, Recording, dtw_matrix
from nnksc._occurrences import Occurrence, dtw_search
from nnksc._repetitions import repetitions
from nnksc._stream import Delay, Stream
from nnksc._study import Study, load_study

if TYPE_CHECKING:
    from nnksc._association import Association
    from nnksc._estimators import NNKSC, Explanation, NNKSCClassifier

__version__ = VERSION
__all__ = [
    "NNKSC",
    "Association",
    "Delay",
    "Error",
    "Explanation",
    "NNKSCClassifier",
    "NNKSCWarning",
    "Occurrence",
    "Recording",
    "SharedMatrix",
    "Stream",
    "Study",
    "compare",
    "count",
    "dtw_matrix",
    "dtw_search",
    "export",
    "inspect",
    "load",
    "load_matrix",
    "load_study",
    "plan",
    "predict",
    "read",
    "repetitions",
    "report",
    "run",
    "search",
    "sweep",
]


# scikit-learn takes a second to import, which the command and Dask's workers are spared.
def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'nnksc' has no attribute {name!r}")
    module = "_association" if name == "Association" else "_estimators"
    return getattr(importlib.import_module(f"nnksc.{module}"), name)


def __dir__() -> list[str]:
    return __all__
