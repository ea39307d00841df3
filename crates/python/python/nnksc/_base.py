"""What all the estimators share."""

import numbers
from dataclasses import dataclass
from typing import Any, ClassVar

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state

from nnksc._settings import Settings, assignments


# A dataclass has the constructor that scikit-learn asks for, which only keeps its arguments.
@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(TransformerMixin, BaseEstimator):
    settings: Settings | None = None
    random_state: Any = 0
    threads: int | None = None

    # The manifest key of each parameter. One that is None is left to nnksc.
    _keys: ClassVar[dict[str, str]]

    def _assignments(self) -> list[str]:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        named = {key: getattr(self, name) for name, key in self._keys.items()}
        given = {key: value for key, value in named.items() if value is not None}
        return assignments({"evaluate.seed": seed, **(self.settings or {}), **given})
