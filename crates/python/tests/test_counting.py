import re
from pathlib import Path

import nnksc
import numpy as np
import pandas as pd
import pytest

KNEE = 40 * (1 - np.cos(np.arange(600) * 2 * np.pi / 100))


def test_an_array_a_frame_and_a_file_have_the_same_repetitions(tmp_path: Path) -> None:
    frame = pd.DataFrame({"hip": KNEE / 2, "knee": KNEE})
    frame.to_csv(tmp_path / "set.csv", index=False)
    [count] = nnksc.count(tmp_path / "set.csv", settings={"data.rate": 50})["counts"]
    assert count["count"] == 6
    takes = [KNEE, frame.to_numpy().T, frame]
    for found in [count["repetitions"], *(nnksc.repetitions(take, 50) for take in takes)]:
        assert [row["end_frame"] for row in found] == pytest.approx(range(100, 700, 100), abs=2)
        assert [row["duration"] for row in found] == pytest.approx([2] * 6, abs=0.05)
        assert [row["range"] for row in found] == pytest.approx([80] * 6, abs=0.5)
    assert nnksc.repetitions(frame, channel="hip")[0]["range"] == pytest.approx(40, abs=0.5)


def test_the_manuals_code_runs(root: Path, capsys: pytest.CaptureFixture[str]) -> None:
    (code,) = re.findall(r"```python\n(.*?)```", (root / "docs/counting.md").read_text(), re.DOTALL)
    exec(code, {})
    assert len(capsys.readouterr().out.splitlines()) == 5


def test_noise_has_no_repetitions() -> None:
    assert nnksc.repetitions(np.random.default_rng(0).normal(size=(3, 1000))) == []
