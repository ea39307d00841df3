"""Judges held-out people against correct repetitions alone, and finds deviations that it plants."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from nnksc import NNKSC, load_study
from sklearn.metrics import roc_auc_score

from study import Array

FLAGGED_BELOW = 0.05
PLANTED = 25.0
# Each kind of planted deviation, and the share of a repetition that it lasts.
KINDS = {"bump": 0.3, "step": 0.25, "offset": 1.0}
SPREADS = [0, 5, 10, np.inf]


def spreads_of(cases: list[Array]) -> Array:
    """Each angle's standard deviation between repetitions, over all moments of the movement."""
    turned = [
        case - 360 * np.round((case - cases[0][:, :1]).mean(1) / 360)[:, None] for case in cases
    ]
    return np.asarray(np.array([stretched(case) for case in turned]).std(0).mean(1))


def stretched(case: Array) -> Array:
    return case[:, np.linspace(0, case.shape[1] - 1, 64).round().astype(int)]


def planted_trials(
    model: NNKSC, cases: list[Array], spreads: Array, random: np.random.Generator
) -> list[dict[str, object]]:
    """A trial succeeds if the first deviation has the channel, and its middle in the frames."""
    changed, truths = [], []
    for case in cases:
        for kind, share in KINDS.items():
            channel = random.choice(np.flatnonzero(spreads > 1e-3))
            length = int(share * case.shape[1])
            start = random.integers(case.shape[1] - length + 1)
            course = np.hanning(length + 2)[1:-1] if kind == "bump" else 1.0
            changed.append(case.copy())
            changed[-1][channel, start : start + length] += (
                random.choice([-1, 1]) * PLANTED * course
            )
            truths.append((kind, channel, start, start + length))
    trials = []
    for departure, (kind, channel, start, end) in zip(
        model.departures(changed), truths, strict=True
    ):
        is_found = any(
            first["channel"] == model.channels_[channel]
            and start < (first["start_frame"] + first["end_frame"]) / 2 <= end
            for first in departure["deviations"][:1]
        )
        trials.append({"kind": kind, "spread": spreads[channel], "found": is_found})
    return trials


def measure(manifest: Path, path: str, usual: str, people: list[str]) -> list[pd.DataFrame]:
    """Gives a row for each held-out repetition, and one for each planted deviation."""
    study = load_study(manifest, {"data.path": path})
    cases = [sample.values for sample in study.samples]
    is_usual, groups = np.array(study.labels) == usual, np.array(study.groups)
    random = np.random.default_rng(0)
    judged, trials = [], []
    for person in [name for name in np.unique(groups) if not people or name in people]:
        learned = np.flatnonzero(is_usual & (groups != person))
        held_out = np.flatnonzero(groups == person)
        training = [cases[row] for row in learned]
        model = NNKSC(settings={"prepare.angles": ["*"]}).fit(training, groups=groups[learned])
        departures = model.departures([cases[row] for row in held_out])
        conformities = [departure["conformity"] for departure in departures]
        columns = {"conformity": conformities, "usual": is_usual[held_out]}
        judged.append(pd.DataFrame({"person": person, **columns}))
        usual_cases = [cases[row] for row in held_out if is_usual[row]]
        trials += planted_trials(model, usual_cases, spreads_of(training), random)
    return [pd.concat(judged), pd.DataFrame(trials)]


def scores(judged: pd.DataFrame) -> dict[str, float]:
    def auc(rows: pd.DataFrame) -> float:
        return float(roc_auc_score(rows.usual, rows.conformity))

    is_flagged = judged.conformity < FLAGGED_BELOW
    return {
        "others flagged": is_flagged[~judged.usual].mean(),
        "usual flagged": is_flagged[judged.usual].mean(),
        "AUC": auc(judged),
        "AUC within people": float(np.mean([auc(rows) for _, rows in judged.groupby("person")])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run departures", description=__doc__)
    parser.add_argument("manifest", type=Path, help="a study of angles in degrees, with people")
    parser.add_argument("paths", nargs="+", help="the data.path of each exercise")
    parser.add_argument("--usual", default="correct", help="the class that the models learn")
    parser.add_argument("--people", nargs="+", default=[], help="hold out only these")
    arguments = parser.parse_args()
    results = [
        measure(arguments.manifest, path, arguments.usual, arguments.people)
        for path in arguments.paths
    ]
    table = pd.DataFrame(
        [scores(judged) for judged, _ in results], [Path(path).name for path in arguments.paths]
    )
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())
    trials = pd.concat([trials for _, trials in results], ignore_index=True)
    trials["spread"] = pd.cut(trials.spread, SPREADS)
    found = trials.pivot_table("found", "spread", "kind", ["mean", "count"], observed=True)
    print(found.round(2).to_string())


if __name__ == "__main__":
    main()
