import itertools
import re
import runpy
from pathlib import Path

import nnksc
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::nnksc.NNKSCWarning")
CHANNELS = ["x", "y", "z"]
ROUND, REST = 100, 40


def take(seed, rounds=6):
    """Channels × frames, with slow and quick waves in turn, and rest before each."""
    values = np.random.default_rng(seed).normal(0, 0.05, (3, rounds * ROUND))
    for number in range(rounds):
        angles = np.arange(ROUND - REST) * (0.3, 0.9)[number % 2] + np.arange(3)[:, None]
        values[:, number * ROUND + REST : (number + 1) * ROUND] += np.sin(angles)
    return values.round(4)


@pytest.fixture
def model():
    Path("takes").mkdir()
    spans = ["recording,start_frame,end_frame,label"]
    for seed in range(4):
        pd.DataFrame(take(seed).T, columns=CHANNELS).to_csv(f"takes/t{seed}.csv", index=False)
        for number in range(6):
            label = ("slow", "quick")[number % 2]
            spans.append(f"t{seed},{number * ROUND + REST + 1},{(number + 1) * ROUND},{label}")
    Path("spans.csv").write_text("\n".join(spans))
    Path("study.toml").write_text("data = {path = 'takes', rate = 25}\nsegment.table = 'spans.csv'")
    nnksc.export("study.toml", "model", "m.nnksc", split="all")
    return nnksc.load("m.nnksc")


def rows_of(stream, pushes):
    return [row for frames in pushes for row in stream.push(frames)] + stream.finish()


def spans(rows):
    return [(row["start_frame"], row["end_frame"], row["label"]) for row in rows]


@pytest.mark.parametrize("settings", [{}, {"segment.by": "window", "segment.step": 0.3}])
def test_rows_do_not_depend_on_the_pushes(model, settings):
    values = take(9, rounds=10)
    values[1, 333:337] = np.nan
    expected = rows_of(model.stream(refuse=0, settings=settings), [values])
    assert len(expected) > 5
    cuts = np.cumsum(np.random.default_rng(0).integers(0, 9, 200))
    parts = np.split(values, [2, *(cuts + 2)], axis=1)
    for pushes in (
        parts,
        values.T,
        [part.T for part in parts],
        [pd.DataFrame(part.T, columns=CHANNELS)[["z", "x", "y"]] for part in parts],
        [nnksc.Recording(part, CHANNELS, rate=25) for part in np.split(values, 10, axis=1)],
    ):
        assert rows_of(model.stream(refuse=0, settings=settings), pushes) == expected


def test_each_row_of_the_timeline_comes_within_the_delay(model):
    values = take(9, rounds=10)
    stream = model.stream(refuse=0, name="ann")
    assert stream.delay == model.delay_ == (stream.delay.frames, stream.delay.frames / 25)
    rows = []
    for count, frame in enumerate(values.T, 1):
        rows += (settled := stream.push(frame))
        assert all(count - row["end_frame"] <= stream.delay.frames for row in settled)
    rest = stream.finish()
    assert all(count - row["end_frame"] < stream.delay.frames for row in rest)
    assert spans(rows + rest) == spans(model.timeline(values, refuse=0))
    assert {row["recording"] for row in rows} == {"ann"}


def test_a_refused_push_leaves_the_stream_as_it_was(model):
    first, second = np.split(take(9), 2, axis=1)
    stream = model.stream()
    with pytest.raises(nnksc.Error, match="lacks the model's"):
        stream.push(first[:2])
    rows = stream.push(first)
    with pytest.raises(nnksc.Error, match="the first ones had"):
        stream.push(second[:2])
    with pytest.raises(nnksc.Error, match="frame 1"):
        stream.push(second + 1e200)
    assert rows + rows_of(stream, [second]) == rows_of(model.stream(), [first, second])
    assert stream.finish() == []
    with pytest.raises(nnksc.Error, match="has ended"):
        stream.push(second)


def test_a_model_of_whole_cases_streams_in_its_own_classes():
    def actions(seed):
        return [take(seed)[:, start + REST : start + ROUND] for start in (0, ROUND)]

    cases = list(itertools.chain.from_iterable(map(actions, range(5))))
    model = nnksc.NNKSCClassifier().fit(cases, [10, 2] * 5)
    slow, quick = actions(9)
    rows = rows_of(model.stream(refuse=0), [slow, slow, quick])
    assert spans(rows) == [(1, 120, 10), (121, 180, 2)]
    assert model.delay_.seconds is None
    assert model.stream().finish() == []


@pytest.mark.usefixtures("model")
def test_the_manuals_code_runs(root, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (root / "docs/streams.md").read_text(), re.DOTALL)
    Path("page.py").write_text(code)
    assert runpy.run_path("page.py")["last_rows"][-1]["end_frame"] == 6 * ROUND
    assert "rows come within" in capsys.readouterr().out


def test_a_model_of_distances_has_no_stream():
    points = np.arange(12.0)
    model = nnksc.NNKSC(metric="precomputed").fit(abs(points - points[:, None]))
    assert model.delay_ is None
    with pytest.raises(nnksc.Error, match="no frames"):
        model.stream()
