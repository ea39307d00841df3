"""Pattern association, after scikit-learn's conventions."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nnksc import _native
from nnksc._base import Estimator, setting
from nnksc._settings import StrPath

Floats = NDArray[np.float64]


@dataclass(kw_only=True, eq=False, repr=False)
class Association(OneToOneFeatureMixin, Estimator):
    """Learns the shape of a table's rows, to score new ones and to complete their NaNs.

    By default each column gets variance 1, and `sigma` and `components` are chosen. A `sigma`
    that is given is in the table's own units. `settings` takes any other association key.
    """

    method: Literal["kernel-pca", "kernel-pca-reduced", "ngpca"] | None = setting()
    kernel: str | None = setting()
    sigma: float | None = setting()
    components: int | None = setting()
    scale: bool | None = setting()

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Rows with a NaN are left out."""
        values = validate_data(self, X, ensure_all_finite="allow-nan", ensure_min_samples=2)
        names = list(getattr(self, "feature_names_in_", _numbered(values.shape[1])))
        return self._fitted(
            _native.Associator.fit(values, names, self._native_settings(), self.threads)
        )

    def transform(self, X: ArrayLike) -> Floats:
        """Completes each row's NaNs from its other values."""
        values = self._checked(X, "allow-nan")
        return self.model_.recall(values, self._native_settings(), self.threads)

    def potential(self, X: ArrayLike) -> Floats:
        """How unusual each row is."""
        potentials, _ = self._score(X)
        return potentials

    def rank(self, X: ArrayLike) -> Floats:
        """For each row, the share of the training rows whose potential is lower."""
        _, ranks = self._score(X)
        return ranks

    def score_samples(self, X: ArrayLike) -> Floats:
        """The negated potential, so that lower is more unusual, as elsewhere in scikit-learn."""
        return -self.potential(X)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes a `.nnksc` file, which the command reads too. It holds the training rows.

        A file that is no such model is replaced only with `overwrite`.
        """
        check_is_fitted(self)
        self.model_.save(path, overwrite)

    def _score(self, X: ArrayLike) -> list[Floats]:
        values = self._checked(X, True)
        return self.model_.score(values, self.threads)

    def _checked(self, X: ArrayLike, finite: bool | str) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_all_finite=finite)

    def _fitted(self, model: _native.Associator) -> Self:
        summary = json.loads(model.summary())
        self.model_ = model
        self.columns_: list[str] = summary["columns"]
        self.sigma_: float | None = summary["sigma"]
        self.components_: int | None = summary["components"]
        self.explained_: float | None = summary["explained"]
        return self

    def _loaded(self, model: _native.Associator) -> Self:
        self.n_features_in_ = len(self._fitted(model).columns_)
        if self.columns_ != _numbered(self.n_features_in_):
            self.feature_names_in_ = np.array(self.columns_, dtype=object)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _numbered(count: int) -> list[str]:
    """As the command names the columns of a table that has no header."""
    return [f"dim_{column}" for column in range(count)]
