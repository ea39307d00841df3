import pickle
from pathlib import Path

import nnksc
import numpy as np
import pandas as pd
import pytest
from nnksc import NNKSC, Association, NNKSCClassifier
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks


@pytest.mark.filterwarnings("ignore::nnksc.NNKSCWarning")
@parametrize_with_checks(
    [
        NNKSCClassifier(),
        NNKSC(),
        NNKSCClassifier(metric="precomputed"),
        NNKSC(metric="precomputed"),
        Association(),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_takes_part_in_searches_and_pipelines(vowels):
    X, y, fresh, truth = vowels
    assert cross_val_score(NNKSCClassifier(), X, y, cv=3, n_jobs=2).min() > 0.85
    search = GridSearchCV(NNKSCClassifier(normalize="none"), {"atoms_per_class": [1, 4]}, cv=2)
    assert len(search.fit(X, y).best_estimator_.atoms_) <= 36
    pipeline = make_pipeline(NNKSC(atoms=40), LogisticRegression(C=100)).fit(X, y)
    assert pipeline.score(fresh, truth) > 0.7
    for copy in pickle.loads(pickle.dumps(pipeline)), clone(pipeline).fit(X, y):
        assert (copy[0].transform(fresh) == pipeline[0].transform(fresh)).all()


@pytest.mark.parametrize(
    "keys", [{}, {"preset": "paper", "evaluate.seed": 3}, {"gram.landmarks": 90}]
)
def test_the_command_learns_the_same_and_model_files_go_both_ways(vowels, halves, command, keys):
    X, y, fresh, _ = vowels
    Path("study.toml").write_text("data.train = '{}'\ndata.test = '{}'".format(*halves))
    sets = [f"--set={key}={value}" for key, value in keys.items()]
    command("export", "study.toml", "model", "theirs.nnksc", *sets)
    command("export", "study.toml", "codes", "codes.npy", *sets)
    ours = NNKSCClassifier(settings=keys).fit(X, y)
    np.testing.assert_allclose(ours.transform(fresh), np.load("codes.npy")[len(X) :], atol=1e-9)
    assert (nnksc.load("theirs.nnksc").transform(fresh) == ours.transform(fresh)).all()
    ours.save("ours.nnksc")
    rows = command("predict", "ours.nnksc", halves[1])["predictions"]
    assert [row["best_label"] for row in rows] == list(ours.predict(fresh))
    why = ours.explain(fresh)
    assert [row["unknown"] for row in rows] == why.unknown
    assert [row["leading_atom"] - 1 for row in rows] == list(why.leading_atoms)
    np.testing.assert_allclose([why.channels.sum(1), why.phases.sum(1)], 1)


def test_distances_may_be_precomputed_or_cached(vowels):
    X, y, fresh, _ = vowels
    direct = NNKSCClassifier(normalize="none", artifacts="cache").fit(X, y)
    given = NNKSCClassifier(metric="precomputed").fit(nnksc.dtw_matrix(X), y)
    assert (given.transform(nnksc.dtw_matrix(fresh, X)) == direct.transform(fresh)).all()
    assert not hasattr(given, "prototypes_")
    tiles = {tile: tile.stat().st_ino for tile in Path("cache/distance").rglob("*.parquet")}
    clone(direct).set_params(alpha=1).fit(X[:200], y[:200])
    assert tiles and tiles == {
        tile: tile.stat().st_ino for tile in Path("cache/distance").rglob("*.*")
    }
    assert not Path("cache/ingest").exists()


def test_classes_keep_their_kind_and_noise_still_gets_one(vowels):
    X, y, fresh, truth = vowels
    model = NNKSCClassifier().fit(X, [3 * int(label) for label in y], groups=np.arange(len(X)) % 5)
    assert model.score(fresh, [3 * int(label) for label in truth]) > 0.9
    assert (model.classes_[model.predict_proba(fresh).argmax(1)] == model.predict(fresh)).all()
    assert model.prototypes_[0].shape[0] == 12
    assert len(model.prototypes_) == len(model.atom_classes_)
    noise = np.random.default_rng(0).normal(0, 1000, (1, 12, 20))
    assert model.predict(noise)[0] in model.classes_ and model.explain(noise).unknown[0]


def test_errors_and_warnings_are_the_commands(vowels, halves, command):
    X, y, *_ = vowels
    Path("study.toml").write_text(f"data.path = '{halves[0]}'")
    with pytest.raises(nnksc.Error) as refusal:
        NNKSCClassifier(alpha=-1).fit(X, y)
    assert command("run", "study.toml", "--set=model.alpha=-1") == f"error: {refusal.value}\n"
    with pytest.raises(ValueError, match=r'X, recording "1", frame 1, channel "dim_0"'):
        NNKSC().fit([X[0], X[1] * np.nan, X[2]])
    with pytest.raises(ValueError, match="segment.by is not for arrays"):
        NNKSC(settings={"segment": {"by": "window"}}).fit(X)
    with pytest.warns(nnksc.NNKSCWarning, match="1 duplicate"):
        NNKSC().fit([*X[:20], X[0]])


def test_an_association_completes_a_table_as_the_command_does(command):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    table = pd.DataFrame({"a": a, "b": b, "c": a * b})
    table.to_csv("table.csv", index=False)
    asked = pd.DataFrame({"a": [0.5, np.nan], "b": [0.4, 0.8], "c": [np.nan, -0.4]})
    asked.to_csv("asked.csv", index=False)
    ours = Association().fit(table)
    np.testing.assert_allclose(
        ours.transform(asked), [[0.5, 0.4, 0.2], [-0.5, 0.8, -0.4]], atol=0.01
    )
    ours.save("ours.nnksc")
    rows = command("associate", "recall", "ours.nnksc", "asked.csv")["rows"]
    assert (pd.DataFrame(rows) == ours.transform(asked)).all(axis=None)
    command("associate", "fit", "table.csv", "--out", "theirs.nnksc")
    assert (nnksc.load("theirs.nnksc").potential(table) == ours.potential(table)).all()


@pytest.mark.parametrize(
    "parameters",
    [{}, {"landmarks": 60}, {"preset": "paper"}, {"settings": {"distance.precision": "f32"}}],
)
def test_a_fit_writes_no_file_and_gives_the_model_of_a_cached_one(vowels, parameters, monkeypatch):
    train, labels, _, _ = vowels
    monkeypatch.setenv("TMPDIR", "/no/such/folder")
    in_memory = nnksc.NNKSCClassifier(**parameters).fit(train, labels)
    assert list(Path().iterdir()) == []

    cached = nnksc.NNKSCClassifier(artifacts="cache", **parameters).fit(train, labels)
    in_memory.save("a.nnksc")
    cached.save("b.nnksc")
    assert Path("a.nnksc").read_bytes() == Path("b.nnksc").read_bytes()
