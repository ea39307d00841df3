import json
import os
from pathlib import Path


def test_the_tutorials_notebook_runs_and_finds_what_was_simulated(root, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    for folder in "data", "pipelines":
        Path(folder).symlink_to(root / folder)
    os.mkdir("docs")
    monkeypatch.chdir("docs")
    names = {}
    for cell in json.loads((root / "docs/tutorial.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)

    assert names["result"]["accuracy"] > 0.9
    assert {found["channel"] for found in names["comparison"]["differences"]} == {"knee", "trunk"}
    counts = names["events"]["label"].value_counts().to_dict()
    assert counts == {"squat": 2, "shallow squat": 2, "bow": 2, "march": 1}
