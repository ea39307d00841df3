from pathlib import Path

import nnksc
import numpy as np
import pytest


@pytest.fixture
def manifest():
    """Eight people in classes 0 and 1. Class 1 has a bump of 2 in its second channel."""
    labels, people = np.arange(32) % 2, np.arange(32) // 4
    turns = np.linspace(0, 2 * np.pi, 60)
    cases = 5 * np.c_[np.sin(turns), np.cos(turns), np.sin(2 * turns)]
    cases = cases + np.random.default_rng(0).normal(0, 0.1, (32, 60, 3))
    cases[labels == 1, 20:41, 1] += 2 * np.hanning(21)
    np.savez("takes.npz", X=cases, y=labels, subject=people)
    Path("study.toml").write_text(
        "data = { path = 'takes.npz', axes = ['recording', 'frame', 'channel'] }"
    )
    return "study.toml"


@pytest.mark.parametrize("align", ["dtw", "linear"])
def test_compare_finds_a_bump(manifest, align):
    result = nnksc.compare(manifest, 0, 1, align=align)
    first = result["differences"][0]
    assert (result["alignment"], first["channel"]) == (align, result["curves"][1]["channel"])
    assert first["difference"] == pytest.approx(2, abs=0.3)
    assert first["start"] < 0.5 < first["end"]


def test_compare_raises_for_an_unknown_class(manifest):
    with pytest.raises(nnksc.Error, match='no class "2"'):
        nnksc.compare(manifest, 0, 2)
