from pathlib import Path

import nnksc
import numpy as np
import pytest

ACTIONS = [(30, 90), (120, 180), (210, 270), (300, 360)]
FRAMES = 400


def take(seed):
    """Channels × frames, with slow and quick waves in turn, and rest between them."""
    values = np.random.default_rng(seed).normal(0, 0.05, (2, FRAMES))
    for number, (start, end) in enumerate(ACTIONS):
        angles = np.arange(end - start) * (0.3, 0.9)[number % 2]
        values[:, start:end] += [np.sin(angles), np.cos(angles)]
    return values.round(4)


@pytest.fixture
def model():
    Path("takes").mkdir()
    rows = ["recording,start_frame,end_frame,label"]
    for seed in range(4):
        np.savetxt(f"takes/t{seed}.csv", take(seed).T, delimiter=",", header="x,y", comments="")
        for number, (start, end) in enumerate(ACTIONS):
            rows.append(f"t{seed},{start + 1},{end},{('slow', 'quick')[number % 2]}")
    Path("spans.csv").write_text("\n".join(rows))
    Path("study.toml").write_text("data = {path = 'takes', rate = 25}\nsegment.table = 'spans.csv'")
    nnksc.export("study.toml", "model", "m.nnksc", split="all")
    return nnksc.load("m.nnksc")


def spans(rows):
    return [(row["start_frame"], row["end_frame"], row["label"]) for row in rows]


@pytest.mark.filterwarnings("ignore::nnksc.NNKSCWarning")
def test_an_array_has_the_timeline_of_its_file(model):
    predicted = nnksc.predict("m.nnksc", "takes/t1.csv", timeline="found.csv")
    assert Path("found.csv").read_text().startswith("recording,start_frame,end_frame,label\n")
    for given in (take(1), [take(1)], nnksc.read("takes/t1.csv")[0]):
        assert spans(model.timeline(given)) == spans(predicted["timeline"])

    atoms = {prediction["id"]: prediction["atoms"] for prediction in predicted["predictions"]}
    rows = model.timeline(nnksc.read("takes/t1.csv"))
    assert [row["atoms"] for row in rows] == [atoms.get(row["prediction"], []) for row in rows]
    ends = [row for row in model.timeline([take(1), take(2)]) if row["end_frame"] == FRAMES]
    assert [row["recording"] for row in ends] == ["0", "1"]


@pytest.mark.filterwarnings("ignore::nnksc.NNKSCWarning")
def test_a_model_of_whole_cases_gives_a_timeline_in_its_own_classes():
    cases = [take(seed)[:, start:end] for seed in range(5) for start, end in ACTIONS[:2]]
    model = nnksc.NNKSCClassifier().fit(cases, [10, 2] * 5)
    long_take = np.hstack([take(9)[:, start:end] for start, end in sorted(ACTIONS[:2] * 4)])
    assert spans(model.timeline(long_take, refuse=0)) == [(1, 240, 10), (241, 480, 2)]


@pytest.mark.usefixtures("model")
def test_a_run_gives_the_scores_of_its_timelines():
    scores = nnksc.run("study.toml", {"evaluate.timeline": True})["results"][0]["timeline"]
    assert (scores["takes"], scores["true_events"]) == (4, 16)


def test_a_model_of_distances_has_no_timeline():
    points = np.arange(12.0)
    model = nnksc.NNKSC(metric="precomputed").fit(abs(points - points[:, None]))
    with pytest.raises(nnksc.Error, match="gives no timeline"):
        model.timeline([take(0)])
