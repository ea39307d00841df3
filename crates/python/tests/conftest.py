import json
import subprocess
import sys
from pathlib import Path

import nnksc
import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def halves(root):
    """Nine speakers, at unequal lengths."""
    return [root / f"data/JapaneseVowels/JapaneseVowels_{half}.ts" for half in ("TRAIN", "TEST")]


@pytest.fixture(scope="session")
def vowels(halves):
    """The training cases and labels, and then the test's."""
    sides = [nnksc.read(path) for path in halves]
    return [
        [getattr(recording, name) for recording in side]
        for side in sides
        for name in ("values", "label")
    ]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    def call(*arguments):
        line = [Path(sys.executable).with_name("nnksc"), *map(str, arguments), "--json"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    return call
