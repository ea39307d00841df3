"""Recordings, shared matrices and models, from their files."""

from __future__ import annotations

import copyreg
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnksc import _native
from nnksc._settings import Settings, StrPath, assignments

if TYPE_CHECKING:
    from nnksc._association import Association
    from nnksc._estimators import NNKSC, NNKSCClassifier
    from nnksc._native import Floats


def read(
    *paths: StrPath, settings: Settings | None = None, threads: int | None = None
) -> list[_native.Recording]:
    """The recordings of some files, folders or globs, with their values as the files have them.

    `settings` are the manifest's keys about reading, as in `{"data.rate": 120}`.
    """
    return _native.read(paths, assignments(settings), threads)


@dataclass(frozen=True, eq=False)
class SharedMatrix:
    """What `export MANIFEST distances out.parquet` wrote. The lists have an entry for each row."""

    views: dict[str, Floats]
    """Each view's square matrix of d, by its name."""
    settings: dict[str, str] | None
    """The settings of the distances, where the file has one view without a name."""
    ids: list[str]
    labels: list[str | None]
    groups: list[str | None]
    split: list[str | None]

    @property
    def distances(self) -> Floats:
        """The matrix of a file that has one view."""
        if len(self.views) > 1:
            names = ", ".join(self.views)
            raise _native.Error(f"the file has several views: {names}\n  hint: use .views[NAME]")
        return next(iter(self.views.values()))


def load_matrix(path: StrPath) -> SharedMatrix:
    """Reads a shared matrix, and checks every cell."""
    return SharedMatrix(**_native.read_matrix(path))


def load(path: StrPath) -> NNKSCClassifier | NNKSC | Association:
    """Reads a `.nnksc` file as a fitted estimator. Its classes are text, as in the file."""
    from nnksc._association import Association
    from nnksc._estimators import NNKSC, NNKSCClassifier

    if _native.is_association(path):
        return Association()._loaded(_native.Associator.load(path))
    model = _native.Model.load(path)
    return (NNKSCClassifier() if model.classes() else NNKSC())._loaded(model)


# A pickle holds the model's file, which every later release opens.
def _pickled(model: _native.Model | _native.Associator) -> tuple[Any, ...]:
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.nnksc"), overwrite=False)
        return _unpickled, (type(model), path.read_bytes())


def _unpickled(kind: Any, contents: bytes) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.nnksc")).write_bytes(contents)
        return kind.load(path)


copyreg.pickle(_native.Model, _pickled)
copyreg.pickle(_native.Associator, _pickled)
