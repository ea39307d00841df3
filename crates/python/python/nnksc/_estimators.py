"""The sparse model of motions, after scikit-learn's conventions."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from nnksc import _native
from nnksc._base import Estimator, setting
from nnksc._groups import Learned, groups_of
from nnksc._settings import Settings, StrPath, assignments
from nnksc._stream import Delay, Stream

Floats = NDArray[np.float64]
Cases = ArrayLike | Sequence[ArrayLike | _native.Recording]
# An explanation divides a case into fifths.
PHASES = 5


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each field has a row for each case. Atoms and frames count from 0."""

    codes: Floats
    """Cases × atoms."""
    leading_atoms: NDArray[np.intp]
    """The heaviest in each code, or -1 for an empty one."""
    residuals: Floats
    """The share that the atoms leave unexplained."""
    novelties: Floats
    """The distance from the training cases' principal subspace."""
    strangeness: Floats
    """What decides whether a case is unknown: about 1 for a usual one, under the default model."""
    margins: Floats
    """The best class's lead over the next. NaN without labels."""
    unknown: list[str | None]
    """Why a case is like none in training, if it is."""
    channels: Floats
    """Cases × channels: shares of the difference from the leading atom's prototype."""
    phases: Floats
    """The same for each fifth of a case."""
    paths: list[NDArray[np.int64] | None]
    """Pairs of a prepared case's frames and the prototype's."""


@dataclass(kw_only=True, eq=False, repr=False)
class _SparseModel(ClassNamePrefixFeaturesOutMixin, Estimator):
    sparsity: int | None = setting()
    min_gain: float | None = setting()
    restarts: int | None = setting()
    sigma_scale: float | None = setting()
    landmarks: int | Literal["none"] | None = setting()
    views: Sequence[str] | None = setting()
    normalize: str | None = setting()
    warping: str | None = setting()
    radius: int | str | None = setting()
    preset: str | None = setting()
    metric: Literal["dtw", "precomputed"] = "dtw"
    artifacts: StrPath | None = None

    def transform(self, X: Cases) -> Floats:
        """Each case's code: cases × atoms, sparse and not negative."""
        codes: Floats = self._infer(X)["codes"]
        return codes

    def explain(self, X: Cases, refuse: float | None = None) -> Explanation:
        """`refuse` is the share of real cases that may be called unknown, by default 0.02."""
        inferred = self._infer(X, explains=True, refuse=refuse)
        codes = inferred["codes"]
        channels = np.full((len(codes), len(self.channels_)), np.nan)
        phases = np.full((len(codes), PHASES), np.nan)
        paths: list[NDArray[np.int64] | None] = [None] * len(codes)
        for case, differences in enumerate(inferred["differences"]):
            if differences is not None:
                channels[case] = differences["channels"]
                phases[case, : len(differences["phases"])] = differences["phases"]
                paths[case] = differences["path"]
        return Explanation(
            codes=codes,
            leading_atoms=np.where(codes.any(1), codes.argmax(1), -1),
            residuals=inferred["residuals"],
            novelties=inferred["novelties"],
            strangeness=inferred["strangeness"],
            margins=inferred["margins"],
            unknown=inferred["unknown"],
            channels=channels,
            phases=phases,
            paths=paths,
        )

    def timeline(
        self, X: Cases | _native.Recording, refuse: float | None = None
    ) -> list[dict[str, Any]]:
        """What happens when in one whole take, or in each of a list of them.

        One take is a `Recording`, a DataFrame, or an array of (channels, frames). The rows are
        those of `predict`'s timeline, so frames count from 1 and ends are included. Each also has
        the `atoms` and the `explanation` of its prediction.
        """
        check_is_fitted(self)
        is_one_array = getattr(X, "ndim", None) == 2 and len(self.channels_) > 1
        takes = [X] if is_one_array or hasattr(X, "columns") else X
        return self._rows_of(self.model_.timeline(takes, refuse, self.threads))

    def stream(
        self, refuse: float | None = None, *, name: str = "stream", settings: Settings | None = None
    ) -> Stream:
        """Starts to follow one take whose frames are still to come. Its rows are a timeline's.

        `name` is their `recording`. `settings` are the keys that `predict` takes for a new file.
        """
        check_is_fitted(self)
        native = _native.Stream(self.model_, name, refuse, assignments(settings), self.threads)
        return Stream(native, len(self.channels_), self._rows_of)

    def _rows_of(self, printed: str) -> list[dict[str, Any]]:
        """Gives a timeline's rows the labels that `fit` was given, which need not be text."""
        if not (rows := json.loads(printed)):
            return []
        classes = {
            str(label): label for label in np.asarray(getattr(self, "classes_", [])).tolist()
        }
        return [{**row, "label": classes.get(row["label"], row["label"])} for row in rows]

    def departures(self, X: Cases, against: object = None) -> list[dict[str, Any]]:
        """How each case departs from the class `against`, which a model of one class need not name.

        Each has the `conformity`, the `deviations` and the `summary` of `predict --against`, so
        frames count from 1 and ends are included. Give `fit` the people as `groups`, or the
        conformity of a new person will be too low.
        """
        check_is_fitted(self)
        label = None if against is None else str(against)
        printed = self.model_.departures(self._checked(X, reset=False), label, self.threads)
        departures: list[dict[str, Any]] = json.loads(printed)
        return departures

    @property
    def prototypes_(self) -> list[Floats]:
        """Each atom's motion, as (channels, frames). They are worked out on every access."""
        check_is_fitted(self)
        if (prototypes := self.model_.prototypes(self.threads)) is None:
            raise AttributeError("a model of precomputed distances has no motions")
        return prototypes

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes a `.nnksc` file, which the command reads too. It holds the training cases.

        A file that is no such model is replaced only with `overwrite`.
        """
        check_is_fitted(self)
        self.model_.save(path, overwrite)

    def _fit(self, X: Any, labels: list[str] | None, groups: ArrayLike | None) -> Self:
        if self.metric not in ("dtw", "precomputed"):
            raise _native.Error(
                f'metric cannot be {self.metric}\n  hint: write "dtw" or "precomputed"'
            )
        if groups is None:
            names = groups_of(X)
        else:
            names = [str(group) for group in column_or_1d(groups).tolist()]
        given = X, self.metric == "precomputed"
        settings = self._native_settings()
        model = _native.Model.fit(given, labels, names, settings, self.artifacts, self.threads)
        self._fitted(model)._learned = Learned.of(X)
        return self

    def _fitted(self, model: _native.Model) -> Self:
        summary = json.loads(model.summary())
        self.model_ = model
        self._learned = Learned()
        self.atoms_ = model.atoms()
        self._n_features_out: int = summary["atoms"]
        self.references_: list[str] = summary["references"]
        self.channels_: list[str] = summary["channels"]
        self.delay_ = Delay(**summary["delay"]) if summary["delay"] else None
        self.chosen_: dict[str, Any] = summary["settings"]
        self.grounds_: dict[str, Any] | None = summary["grounds"]
        return self

    def _loaded(self, model: _native.Model) -> Self:
        self.metric = "dtw" if self._fitted(model).channels_ else "precomputed"
        return self

    def _infer(
        self, X: Cases, explains: bool = False, refuse: float | None = None
    ) -> dict[str, Any]:
        check_is_fitted(self)
        given = self._checked(X, reset=False), self.metric == "precomputed"
        return self.model_.infer(given, explains, refuse, self.threads)

    def _checked(self, X: Any, reset: bool) -> Any:
        """A table gets scikit-learn's checks, and must keep its width. Other cases need not."""
        if (are_distances := self.metric == "precomputed") or _is_table(X):
            least = 2 if reset else 1
            return validate_data(
                self, X, reset=reset, ensure_min_samples=least, ensure_non_negative=are_distances
            )
        if reset:
            self.__dict__.pop("n_features_in_", None)
            self.__dict__.pop("feature_names_in_", None)
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = self.metric != "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def _is_table(X: Any) -> bool:
    """A flat list of numbers counts, so that scikit-learn says how to reshape it."""
    if isinstance(X, list | tuple):
        if any(isinstance(case, _native.Recording) for case in X):
            return False
        shapes = {np.shape(case) for case in X}
        return len(shapes) <= 1 and all(len(shape) <= 1 for shape in shapes)
    array = X if hasattr(X, "ndim") else np.asarray(X)
    is_ragged = array.ndim < 2 and array.dtype == object
    return array.ndim <= 2 and not is_ragged


@dataclass(kw_only=True, eq=False, repr=False)
class NNKSC(_SparseModel):
    """Learns prototype motions without labels, and codes each case as a mix of a few.

    X is (cases, channels, frames), (cases, frames), or a list of (channels, frames) or of
    `Recording`s. A DataFrame in a list is frames × named channels. With `metric="precomputed"`
    X holds distances d to the training cases.

    A parameter stands for the manifest key of its name, and None for the command's default.
    `settings` takes any other key, and `artifacts` a folder in which distances are cached.
    """

    atoms: int | None = setting()

    def fit(self, X: Cases, y: object = None, groups: ArrayLike | None = None) -> Self:
        """The cases of one group stay together in the folds inside training."""
        return self._fit(self._checked(X, reset=True), None, groups)


@dataclass(kw_only=True, eq=False, repr=False)
class NNKSCClassifier(ClassifierMixin, _SparseModel):
    """Learns each class's prototype motions, and labels a case by those that describe it.

    It takes the cases and the parameters that `NNKSC` does, but the dictionary's size by class.
    """

    alpha: float | None = setting()
    beta: float | None = setting()
    atoms_per_class: int | None = setting()
    atom_share: float | None = setting()

    def fit(self, X: Cases, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """The cases of one group stay together in the folds that choose the settings."""
        X = self._checked(X, reset=True)
        targets = column_or_1d(y, warn=True)
        assert_all_finite(targets, input_name="y")
        check_classification_targets(targets)
        classes, positions = np.unique(targets, return_inverse=True)
        names = [str(label) for label in classes.tolist()]
        labels = [names[position] for position in positions]
        return self._fit(X, labels, groups)._with_classes(classes)

    def predict(self, X: Cases) -> NDArray[Any]:
        """Each case's best label. It never abstains; `explain` says which cases are unknown."""
        model_classes = self._infer(X)["classes"]
        self._warn_of_known_people(X)
        labels: NDArray[Any] = self.classes_[self._places[model_classes]]
        return labels

    def predict_proba(self, X: Cases) -> Floats:
        """Each class's share of a code's weight. The shares are not calibrated."""
        shares: Floats = self._infer(X)["shares"][:, np.argsort(self._places)]
        self._warn_of_known_people(X)
        return shares

    def _warn_of_known_people(self, X: Cases) -> None:
        # A classifier that an earlier release pickled has no record of them.
        getattr(self, "_learned", Learned()).warn_if_shared(X)

    def _loaded(self, model: _native.Model) -> Self:
        return super()._loaded(model)._with_classes(np.array(model.classes()))

    def _with_classes(self, classes: NDArray[Any]) -> Self:
        # The model orders its classes as text, where 10 comes before 2.
        places = {str(label): place for place, label in enumerate(classes.tolist())}
        self._places = np.array([places[name] for name in self.model_.classes()])
        self.classes_ = classes
        self.atom_classes_ = classes[self._places[self.model_.atom_classes()]]
        return self
