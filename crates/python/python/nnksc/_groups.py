"""The groups that recordings bring with them, which keep people apart without being passed."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nnksc import _native


def _recordings(X: Any) -> list[_native.Recording]:
    """The cases of X, if they are all recordings."""
    is_list = isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype == object)
    are_recordings = is_list and all(isinstance(case, _native.Recording) for case in X)
    return list(X) if are_recordings else []


def groups_of(X: Any) -> list[str] | None:
    """Each case's group, if any has one. A case without one is a group by itself."""
    groups = [case.group for case in _recordings(X)]
    if not any(groups):
        return None
    return [group or f"case {position}" for position, group in enumerate(groups)]


@dataclass(frozen=True)
class Learned:
    """The recordings that a model was fitted on."""

    ids: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()

    @classmethod
    def of(cls, X: Any) -> Self:
        cases = _recordings(X)
        groups = frozenset(case.group for case in cases if case.group)
        return cls(frozenset(case.id for case in cases), groups)

    def warn_if_shared(self, X: Any) -> None:
        """Tells of new cases from known groups, as a split that ignores the groups gives."""
        cases = _recordings(X)
        shared = sum(case.group in self.groups and case.id not in self.ids for case in cases)
        # A model of one person makes no claim about others.
        if shared and len(self.groups) > 1:
            warnings.warn(
                f"{shared} of {len(cases)} cases are of people or takes that the model has learned"
                " from, so a score on them says nothing of new ones; split with cv=study.cv",
                _native.NNKSCWarning,
                stacklevel=4,
            )
