import multiprocessing
import pickle
import re
import subprocess
import sys
from pathlib import Path

import nnksc
import numpy as np
import pandas as pd
import pytest

SKELETON = """HIERARCHY
ROOT hip {
OFFSET 0 0 0
CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT knee {
OFFSET 0 -4 0
CHANNELS 3 Zrotation Xrotation Yrotation
End Site {
OFFSET 0 -4 1
}}}
MOTION
Frames: 30
Frame Time: 0.02
""".replace(" {", "\n{").replace("}}}", "}\n}\n}")


def test_recordings_keep_their_skeleton_through_a_pickle():
    for take in range(8):
        swings = 40 * np.sin(np.outer(np.arange(30) / 9, np.arange(9)) * (1 + take % 2) + take / 9)
        rows = "\n".join(" ".join(map(str, frame)) for frame in swings)
        Path(f"{take}.bvh").write_text(SKELETON + rows)
    takes = nnksc.read("*.bvh")
    assert (takes[0].values.shape, takes[0].rate, takes[0].units[-1]) == ((9, 30), 50, "deg")
    model = nnksc.NNKSC().fit(pickle.loads(pickle.dumps(takes)))
    assert "knee.x" in model.channels_
    model.save("model.nnksc")
    rows = nnksc.predict("model.nnksc", "*.bvh")["predictions"]
    assert [row["residual"] for row in rows] == list(model.explain(takes).residuals)


def test_a_bare_array_has_the_models_named_channels(root):
    model = nnksc.load(root / "tests/formats/1/model.nnksc")
    [take] = nnksc.read(root / "tests/formats/1/takes/04.csv")
    swapped = nnksc.Recording(take.values[::-1], take.channels[::-1], rate=take.rate)
    assert (model.transform([swapped]) == model.transform([take])).all()
    assert (model.transform([take.values]) == model.transform([take])).all()


def test_a_manifest_runs_and_its_matrix_loads(root, halves, vowels):
    Path("-a study.toml").write_text(f"data.path = '{halves[0]}'")
    keys = {"distance.normalize": "none", "evaluate": {"repeats": np.int64(2)}}
    assert nnksc.plan("-a study.toml", keys)["pairs"] == 270 * 269 // 2
    assert nnksc.run("-a study.toml", keys, threads=1)["results"][0]["splits"] == 2
    assert nnksc.sweep("-a study.toml", keys | {"sweep.model.beta": [0.5, 1]})["points"] == 2
    nnksc.export("-a study.toml", "distances", Path("d.parquet"), keys)
    shared = nnksc.load_matrix("d.parquet")
    assert (shared.distances == nnksc.dtw_matrix(vowels[0])).all() and shared.labels == vowels[1]
    for call, message in [
        (lambda: nnksc.run("absent.toml"), "absent.toml: cannot be read"),
        (lambda: nnksc.run("-a study.toml", untill="gram"), "--untill"),
        (lambda: nnksc.load("d.parquet"), "not an nnksc model"),
        (lambda: nnksc.load_matrix(halves[0]), "not an nnksc matrix"),
    ]:
        with pytest.raises(nnksc.Error, match=message):
            call()


def test_the_example_goes_from_files_to_prototypes(root):
    script = [sys.executable, "crates/python/examples/prototypes.py"]
    lines = subprocess.check_output(script, cwd=root, text=True).splitlines()
    assert float(lines[0].split()[1].rstrip("%")) > 90 and len(lines) == 10


@pytest.mark.parametrize("page", ["python.md", "scale.md"])
def test_the_manuals_code_runs(root, page):
    for folder in "data", "pipelines":
        Path(folder).symlink_to(root / folder)
    Path("study.toml").write_text("data.path = 'data/BasicMotions'\nevaluate.repeats = 1")
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / page).read_text(), re.DOTALL)
    Path("page.py").write_text("".join(blocks))
    subprocess.run([sys.executable, "page.py"], check=True)
    assert any(Path().glob("*/evaluate/*.parquet"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_is_refused_tables_and_does_not_hang(tmp_path):
    path = tmp_path / "take.csv"
    path.write_text("a,b\n1,2\n3,4\n")
    nnksc.read(path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        with pytest.raises(nnksc.Error, match="spawn"):
            pool.apply_async(nnksc.inspect, (path,)).get(60)


@pytest.mark.parametrize("clock", ["file", "start"])
@pytest.mark.parametrize("way", ["table", "window", "cycles", "changes"])
def test_a_model_cuts_and_labels_its_takes_as_the_run_did(way, clock):
    time = np.arange(600) / 50
    slow = time < 6
    spans = ["recording,start_time,end_time,label"]
    Path("takes").mkdir()
    for take in range(6):
        size = 1 + 0.137 * take + 0.005 * time
        x = size * np.where(slow, np.sin(2 * np.pi * time), 0.3 * np.sin(4 * np.pi * time))
        y = size * np.where(slow, np.cos(2 * np.pi * time), 2)
        pd.DataFrame({"time": time + 1, "x": x, "y": y}).to_csv(f"takes/t{take}.csv", index=False)
        spans += [f"t{take},1.5,5.5,circle", f"t{take},7.5,11.5,shake"]
    Path("spans.csv").write_text("\n".join(spans))
    Path("study.toml").write_text("data.path = 'takes'\nevaluate.repeats = 1")
    table = {"segment.table": "spans.csv"}
    settings = {**table, "segment.by": way, "segment.clock": clock}
    for what, out in [("segments", "segments.csv"), ("codes", "codes.csv"), ("model", "m.nnksc")]:
        nnksc.export("study.toml", what, out, settings)
    segments, labels = pd.read_csv("segments.csv"), list(pd.read_csv("codes.csv")["predicted"])

    predicted = pd.DataFrame(nnksc.predict("m.nnksc", "takes", settings=table)["predictions"])
    frames = ["recording", "start_frame", "end_frame"]
    assert predicted[frames].equals(segments[frames])
    assert list(predicted["best_label"]) == labels

    takes = {recording.id: recording.values for recording in nnksc.read("takes")}
    pieces = [takes[name][:, first - 1 : last] for name, first, last in segments[frames].values]
    cases = [nnksc.Recording(piece, ["x", "y"], rate=50) for piece in pieces]
    assert list(nnksc.load("m.nnksc").predict(cases)) == labels
