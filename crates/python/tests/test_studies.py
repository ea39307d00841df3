import pickle
import warnings
from pathlib import Path

import nnksc
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

NAME = "{label}_s{subject}_t{trial}_{sensor}.csv"
PACES = {"slow": 1, "quick": 3}


def motion(pace, seed, frames):
    turns = np.linspace(0, 2 * np.pi * pace, frames)
    noise = np.random.default_rng(seed).normal(0, 0.1, (frames, 2))
    return pd.DataFrame(np.c_[np.sin(turns), 2 * np.cos(turns)] + noise, columns=["x", "y"])


def write_take(stem, pace, seed):
    for sensor, frames in [("arm", 40), ("leg", 20)]:
        motion(pace, seed + frames, frames).to_csv(f"{stem}_{sensor}.csv", index=False)


@pytest.fixture
def manifest():
    Path("takes").mkdir()
    for number in range(24):
        label = list(PACES)[number % 2]
        write_take(f"takes/{label}_s{number // 6}_t{number}", PACES[label], 100 * number)
    Path("study.toml").write_text(f"[data]\npath = 'takes'\nname = '{NAME}'\nalign = 'stretch'")
    return "study.toml"


def test_a_study_is_ready_for_cross_validation(manifest):
    study = nnksc.load_study(manifest, {"data": {"rename": {"slow": "calm"}}})
    assert study.channels == ["arm.x", "arm.y", "leg.x", "leg.y"]
    assert (study.ids[0], study.labels[-1], study.groups[-1]) == ("quick_s0_t1", "calm", "3")
    written = pd.read_csv("takes/quick_s0_t1_arm.csv").to_numpy().T
    np.testing.assert_allclose(study.samples[0].values[:2], written, atol=1e-12)
    assert study.split is None and not Path("artifacts").exists()
    samples = pickle.loads(pickle.dumps(study.samples))
    folds = LeaveOneGroupOut().split(samples, groups=study.groups)
    assert (
        list(cross_val_score(nnksc.NNKSCClassifier(), samples, study.labels, cv=folds)) == [1] * 4
    )


def test_a_fixed_split_of_windows_gives_the_model_that_a_run_does(manifest):
    settings = {"evaluate.test_groups": [1], "segment": {"by": "window", "length": "20 frames"}}
    study = nnksc.load_study(manifest, settings)
    train, test = study.split
    assert (len(train), set(study.groups[test]), study.ids[1]) == (36, {"1"}, "quick_s0_t1@21-40")
    cases = [study.samples[position] for position in train]
    model = nnksc.NNKSCClassifier().fit(cases, study.labels[train], study.groups[train])
    nnksc.export(manifest, "model", "model.nnksc", settings)
    expected = nnksc.load("model.nnksc").transform(study.samples)
    np.testing.assert_allclose(model.transform(study.samples), expected, atol=1e-9)


def test_a_study_has_the_splits_of_a_run_and_others_that_mix_people_are_told_of(manifest):
    study = nnksc.load_study(manifest, {"evaluate.folds": 4})
    assert [set(study.groups[test]) & set(study.groups[train]) for train, test in study.cv] == [
        set()
    ] * 4
    assert sorted(np.concatenate([test for _, test in study.cv])) == list(range(24))
    model = nnksc.NNKSCClassifier(normalize="none")
    with warnings.catch_warnings(action="error"):
        assert cross_val_score(model, study.samples, study.labels, cv=study.cv).min() == 1
        model.fit(study.samples, study.labels).predict(study.samples)
    model.fit(study.samples[::2], study.labels[::2])
    with pytest.warns(nnksc.NNKSCWarning, match="12 of 12 cases are of people or takes that"):
        model.score(study.samples[1::2], study.labels[1::2])


def test_recordings_bring_their_people_to_a_fit(manifest):
    study = nnksc.load_study(manifest)
    samples = pickle.loads(pickle.dumps(study.samples))
    assert [sample.group for sample in samples] == list(study.groups)
    told = nnksc.NNKSCClassifier().fit(samples, study.labels, study.groups)
    untold = nnksc.NNKSCClassifier().fit(samples, study.labels)
    assert pickle.dumps(untold.model_) == pickle.dumps(told.model_)
    assert {take.group for take in nnksc.read("takes/*_arm.csv")} == {"s0", "s1", "s2", "s3"}


def test_a_label_or_a_person_in_a_data_frame_is_no_channel():
    plain = [motion(1 + 2 * (number % 2), number, 30) for number in range(16)]
    labels, people = np.arange(16) % 2, np.arange(16) // 4
    frames = [
        frame.assign(label=label, patient_id=person)
        for frame, label, person in zip(plain, labels, people, strict=True)
    ]
    with pytest.warns(nnksc.NNKSCWarning, match='not channels: "label", "patient_id"'):
        model = nnksc.NNKSCClassifier().fit(frames, labels)
    expected = nnksc.NNKSCClassifier().fit(plain, labels, people)
    assert model.channels_ == ["x", "y"]
    assert (model.explain(plain).residuals == expected.explain(plain).residuals).all()


def test_a_study_may_have_no_labels(manifest):
    study = nnksc.load_study(manifest, {"data.labels": False, "data.group": False})
    assert (study.labels, study.groups, len(study.samples)) == (None, None, 24)


def test_a_model_of_two_sensors_predicts_from_two_new_files(manifest):
    nnksc.export(manifest, "model", "model.nnksc")
    write_take("new", PACES["quick"], 7)
    files = ["new_arm.csv", "new_leg.csv"]
    [row] = nnksc.predict("model.nnksc", *files)["predictions"]
    takes = nnksc.read(*files, settings={"data.name": "*_{sensor}.csv", "data.align": "stretch"})
    model = nnksc.load("model.nnksc")
    assert [row["best_label"]] == list(model.predict(takes)) == ["quick"]
    assert [row["residual"]] == list(model.explain(takes).residuals)


def test_a_data_frame_in_a_list_is_frames_by_named_channels():
    frames = [motion(1 + 2 * (number % 2), number, 30 + number) for number in range(12)]
    labels = [number % 2 for number in range(12)]
    arrays = [frame.to_numpy().T for frame in frames]
    swapped = [frame[["y", "x"]] for frame in frames]
    assert (nnksc.dtw_matrix(frames, swapped) == nnksc.dtw_matrix(arrays, arrays)).all()

    model = nnksc.NNKSCClassifier().fit(frames, labels)
    assert model.channels_ == ["x", "y"]
    expected = nnksc.NNKSCClassifier().fit(arrays, labels).transform(arrays)
    assert (model.transform(swapped) == expected).all()
    assert (model.transform([pd.DataFrame(array.T) for array in arrays]) == expected).all()

    table = frames[0].T
    assert (nnksc.dtw_matrix(table) == nnksc.dtw_matrix(table.to_numpy())).all()
    assert nnksc.dtw_matrix(table).shape == (2, 2)


def test_a_time_among_the_columns_is_left_out_and_named():
    frames = [motion(1, 0, 10), motion(2, 1, 10)]
    with pytest.warns(nnksc.NNKSCWarning, match='not channels: "time"'):
        distances = nnksc.dtw_matrix([frame.assign(time=np.arange(10) / 50) for frame in frames])
    assert (distances == nnksc.dtw_matrix(frames)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.assign(label="walk"), "not all its columns are numbers"),
        (lambda frame: frame.assign(t=pd.Timestamp("2020-01-01")), "not all its columns are"),
        (lambda frame: frame.set_axis(["x", "x"], axis=1), 'two columns are called "x"'),
        (lambda frame: frame.rename(columns={"y": "z"}), 'its columns are "x", "z"'),
    ],
)
def test_a_data_frame_with_other_columns_is_refused(change, message):
    frame = motion(1, 0, 10)
    with pytest.raises(nnksc.Error, match=rf"X\[1\]: {message}"):
        nnksc.dtw_matrix([frame, change(frame)])


@pytest.mark.filterwarnings("ignore::nnksc.NNKSCWarning")
def test_a_copy_is_on_no_side_of_a_fixed_split_and_merges_its_groups(manifest):
    write_take("takes/slow_s1_t99", PACES["slow"], 0)
    study = nnksc.load_study(manifest, {"evaluate.test_groups": [1]})
    assert set(study.groups) == {"0+1", "2", "3"}
    for train, test in [study.split, *study.cv]:
        assert (len(train), len(test)) == (18, 6)
        assert study.ids.index("slow_s1_t99") not in [*train, *test]
