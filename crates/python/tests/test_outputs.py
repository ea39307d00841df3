"""Python spares files, warns and labels odd cases as the command does."""

import os
import stat
from pathlib import Path

import nnksc
import numpy as np
import pytest
from numpy.typing import NDArray

RATE = 30


def gait(runs: bool, seconds: float, seed: int) -> NDArray[np.float64]:
    """Accelerations in m/s², as channels × frames."""
    random = np.random.default_rng(seed)
    steps, size = (2.5, 6) if runs else (1, 2)
    phase = 2 * np.pi * steps * random.uniform(0.95, 1.05) * np.arange(seconds * RATE) / RATE
    clean = np.array([size * np.sin(phase), 9.81 + size * np.cos(2 * phase)])
    noisy: NDArray[np.float64] = clean + 0.1 * random.normal(size=clean.shape)
    return noisy


@pytest.fixture(scope="module")
def model() -> nnksc.NNKSCClassifier:
    cases = [gait(take % 2 == 1, 2, take) for take in range(30)]
    return nnksc.NNKSCClassifier().fit(cases, ["walk", "run"] * 15)


def test_a_long_case_is_cut_and_another_scale_is_named(model: nnksc.NNKSCClassifier) -> None:
    cases = [gait(True, 40, 100), gait(False, 2, 101)]
    with pytest.warns(nnksc.NNKSCWarning, match="cut into windows"):
        assert list(model.predict(cases)) == ["run", "walk"]
    with pytest.warns(nnksc.NNKSCWarning, match="cut into windows"):
        path = model.explain(cases).paths[0]
    assert path is not None
    assert path[-1, 0] - path[0, 0] == 2 * RATE - 1

    in_g = [gait(True, 2, 100) / 9.81]
    with pytest.warns(nnksc.NNKSCWarning, match="its scale is .* times smaller"):
        model.predict(in_g)
    with pytest.warns(nnksc.NNKSCWarning):
        assert "its scale is" in str(model.explain(in_g).unknown[0])


def test_save_replaces_only_a_model(model: nnksc.NNKSCClassifier) -> None:
    path = Path("model.nnksc")
    path.write_text("mine")
    with pytest.raises(nnksc.Error, match="overwrite=True"):
        model.save(path)
    assert path.read_text() == "mine"
    model.save(path, overwrite=True)
    path.chmod(0o600)
    model.save(path)
    assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600

    association = nnksc.Association().fit(gait(True, 2, 0).T)
    with pytest.raises(nnksc.Error, match="overwrite=True"):
        association.save(path)
    association.save(path, overwrite=True)


def test_predict_returns_what_it_could_label(model: nnksc.NNKSCClassifier) -> None:
    model.save("model.nnksc")
    np.savetxt("good.csv", gait(True, 2, 100).T, delimiter=",")
    Path("bad.c3d").write_text("no C3D")
    Path("labels.csv").write_text("id,label\ngood,run\n")
    with pytest.raises(nnksc.Error, match="overwrite=True"):
        nnksc.predict("model.nnksc", "good.csv", out="labels.csv")
    with pytest.warns(nnksc.NNKSCWarning) as warned:
        found = nnksc.predict(
            "model.nnksc", "bad.c3d", "good.csv", out="labels.csv", overwrite=True
        )
    assert [row["best_label"] for row in found["predictions"]] == ["run"]
    assert [failure["file"] for failure in found["failed"]] == ["bad.c3d"]
    assert found["warnings"] == [str(warning.message) for warning in warned]
