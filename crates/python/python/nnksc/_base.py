"""What all the estimators share."""

import numbers
from dataclasses import dataclass, field, fields
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state

from nnksc._settings import EstimatorSettings, Settings, as_toml, assignments

# NumPy draws below this bound on every platform.
SEED_BOUND = 2**31 - 1


def setting() -> Any:
    """Declares a parameter that stands for a manifest key. At None, it is left to nnksc."""
    return field(default=None, metadata={"is_setting": True})


# A dataclass has the constructor that scikit-learn asks for, which only keeps its arguments.
@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(TransformerMixin, BaseEstimator):
    settings: Settings | None = None
    random_state: Any = 0
    threads: int | None = None

    def _native_settings(self) -> EstimatorSettings:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(SEED_BOUND)
        names = [parameter.name for parameter in fields(self) if "is_setting" in parameter.metadata]
        values = {name: getattr(self, name) for name in names}
        given = {name: as_toml(value) for name, value in values.items() if value is not None}
        return EstimatorSettings(as_toml(seed), assignments(self.settings), given)
