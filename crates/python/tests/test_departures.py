"""Judging cases against a class, and looking for wrong labels."""

import csv
from pathlib import Path

import nnksc
import numpy as np
import pytest
from numpy.typing import NDArray

FRAMES = 60


def squats(count: int, seed: int) -> NDArray[np.float64]:
    """Cases × a knee and a hip × frames."""
    random = np.random.default_rng(seed)
    depth = np.sin(np.linspace(0, np.pi, FRAMES)) ** 2
    noise = random.normal(0, 0.5, (count, 2, FRAMES)) + random.normal(0, 1, (count, 2, 1))
    return np.asarray(np.array([[90.0], [70.0]]) * depth + noise)


def test_a_model_of_correct_repetitions_says_what_the_command_says(tmp_path: Path) -> None:
    correct, people = squats(30, 0), np.arange(30) // 3
    new = squats(1, 1)
    new[0, 1, 20:35] -= 18
    unlabelled = nnksc.NNKSC().fit(correct, groups=people)
    labelled = nnksc.NNKSCClassifier().fit(correct, [7] * 30, groups=people)
    [found] = labelled.departures(new, against=7)
    first = found["deviations"][0]
    assert found["conformity"] < 0.01
    assert first["channel"] == "dim_1"
    assert (first["start_frame"], first["end_frame"]) == pytest.approx((21, 35), abs=2)
    assert first["difference"] == pytest.approx(-18, abs=4)
    assert unlabelled.departures(new)[0]["deviations"] == found["deviations"]

    labelled.save(tmp_path / "m.nnksc")
    np.savetxt(tmp_path / "new.csv", new[0].T, delimiter=",")
    [printed] = nnksc.predict(tmp_path / "m.nnksc", tmp_path / "new.csv", against=7)["predictions"]
    assert printed["summary"] == found["summary"]
    assert printed["conformity"] == pytest.approx(found["conformity"])


def test_a_model_of_several_classes_needs_one_named() -> None:
    cases = np.r_[squats(20, 0), squats(20, 1) / 2]
    model = nnksc.NNKSCClassifier().fit(cases, ["a"] * 20 + ["b"] * 20)
    with pytest.raises(nnksc.Error, match="name one of"):
        model.departures(squats(1, 2))
    assert model.departures(squats(1, 2), "b")[0]["conformity"] < 0.05


def test_the_wrong_label_is_the_first_suspect(tmp_path: Path) -> None:
    for number, case in enumerate(np.r_[squats(12, 0), squats(12, 1) / 2]):
        folder = tmp_path / "takes" / ("deep" if number < 13 else "shallow")
        folder.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / f"{number}.csv", case.T, delimiter=",")
    (tmp_path / "study.toml").write_text("data.path = 'takes'")
    out = tmp_path / "suspects.csv"
    nnksc.export(tmp_path / "study.toml", "suspects", out, artifacts=tmp_path / "artifacts")
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert len(rows) == 24
    assert rows[0]["id"].endswith("12")
    assert (rows[0]["label"], rows[0]["predicted"]) == ("deep", "shallow")
