"""Opens reports in headless Chromium, and BVH prototypes in other programs' readers."""

import argparse
import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import bvh
import bvhio
import numpy as np
import pandas as pd

from study import Shape, Study, write_ts

NAMES = ["<script>alert(1)</script>", "=1+1", "../x", "Übung 走"]
WIDTHS = (1280, 390)
# The page has no use for a network, so the browser gets none.
FLAGS = [
    *("--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
]
FAULTS = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
SKELETON = """HIERARCHY
ROOT hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
JOINT spine { OFFSET 0 5 1 CHANNELS 3 Zrotation Yrotation Xrotation End Site { OFFSET 0 20 0 } }
JOINT left { OFFSET 4 -1 0 CHANNELS 3 Xrotation Yrotation Zrotation
JOINT knee { OFFSET 0 -18 0 CHANNELS 3 Yrotation Xrotation Zrotation End Site { OFFSET 0 -16 2 } } }
JOINT right { OFFSET -4 -1 0 CHANNELS 3 Zrotation Xrotation Yrotation
End Site { OFFSET 0 -34 0 } } }
MOTION
Frames: 40
Frame Time: 0.025
"""


class Browser:
    """Speaks the DevTools protocol over the two pipes that Chromium takes as files 3 and 4."""

    def __init__(self, profile: Path) -> None:
        program = shutil.which("chromium") or sys.exit("install Debian's package chromium")
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *FLAGS]
        command.append(f"--user-data-dir={profile}")
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            self.unread += os.read(self.process.stdout.fileno(), 1 << 22) or sys.exit("it ended")
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def value(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression)["result"]["value"]

    def faults(self, page: Path, width: int) -> list[str]:
        """Console messages, requests for anything outside the page, and sideways scrolling."""
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.receive()
        faults = ["it is too wide"] * (self.value("document.documentElement.scrollWidth") > width)
        faults += ["it has a script"] * self.value("document.scripts.length")
        faults += [str(event) for event in self.events if event.get("method") in FAULTS]
        asked = (
            event for event in self.events if event.get("method") == "Network.requestWillBeSent"
        )
        urls = (event["params"]["request"]["url"] for event in asked)
        return faults + [
            url for url in urls if not url.startswith(("data:", page.resolve().as_uri()))
        ]

    def photograph(self, path: Path) -> None:
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(shot["data"]))


def skeletons(folder: Path) -> Study:
    """Four classes with awkward names, in which each joint swings in its own way."""
    random = np.random.default_rng(0)
    takes = []
    swings = random.uniform(-40, 40, (len(NAMES), 18))
    for number in range(24):
        phases = np.linspace(0, 6, 40)[:, None] + random.normal(0, 0.2, 18)
        takes.append(folder / f"take{number}.bvh")
        frames = swings[number % len(NAMES)] * np.sin(phases)
        np.savetxt(takes[-1], frames, fmt="%.4f", header=SKELETON.strip(), comments="")
    labels = pd.DataFrame({"id": [take.stem for take in takes], "label": NAMES * 6})
    labels.to_csv(folder / "labels.csv", index=False)
    grid = {
        "sweep.model.alpha": [0.1, 1],
        "sweep.model.beta": [1, 5],
        "sweep.model.sparsity": [2, 4],
    }
    return Study(folder, takes, {"data.labels": "labels.csv", "evaluate.baselines": "all", **grid})


def prototype_faults(study: Study) -> list[str]:
    """An atom of one recording must come back as that movement, up to its place in the room."""
    one_each = ["--set", "model.atom_share=1"]
    out = study.manifest.with_name("prototype.bvh")
    source = out.with_name(study.table("model", *one_each).recording[0] + ".bvh")
    study.call("export", "prototypes", str(out), "--atom", "1", *one_each)

    def shapes(path: Path) -> Any:
        # bvhio wants each word of the hierarchy on a line of its own.
        root = bvhio.readAsHierarchy(str(path))
        poses = (root.loadPose(frame).layout() for frame in range(40))
        points = np.array([[list(joint.PositionWorld) for joint, _, _ in pose] for pose in poses])
        return np.linalg.norm(points[:, :, None] - points[:, None], axis=3), points[:, :, 1]

    lines = source.read_text()
    for word in ("{", "}", "OFFSET", "CHANNELS", "End Site"):
        lines = lines.replace(word, f"\n{word}")
    source.write_text("\n".join(line.strip() for line in lines.splitlines() if line.strip()))
    gaps, heights = shapes(source)
    prototype_gaps, prototype_heights = shapes(out)
    error = max(np.abs(gaps - prototype_gaps).max(), np.ptp(heights - prototype_heights))
    parsed = bvh.Bvh(out.read_text())
    print(f"BVH prototype: {parsed.nframes} frames, joints within {error:.1e} of the recording's")
    return ["the BVH prototype differs"] * int(error > 1e-2 or parsed.frame_time != 0.025)


def check(folder: Path, browser: Browser) -> list[str]:
    (folder / "bad.html").write_text("<img src=missing.png><script>console.error(1)</script>")
    faults = ["faults go unseen"] * (len(browser.faults(folder / "bad.html", 400)) < 3)
    walks = write_ts(folder / "walks.ts", Shape(2000, 20, 30, 3, classes=26).series(), 26)
    (folder / "bodies").mkdir()
    bodies = skeletons(folder / "bodies")
    many = Study(folder, [walks], {"evaluate.repeats": 2})
    for study in (many, bodies):
        page = study.manifest.with_name("report.html")
        study.call("report", "--out", str(page), "--svg", str(page.with_name("figures")))
        faults += [fault for width in WIDTHS for fault in browser.faults(page, width)]
        faults += ["it is too large"] * (page.stat().st_size > 10e6)
        figures = [ElementTree.parse(file) for file in page.with_name("figures").iterdir()]
        print(f"{page.stat().st_size / 1e6:.2f} MB, {len(figures)} figures")
    text = browser.value("document.body.innerText")
    return (
        faults
        + [f"{name} is lost" for name in NAMES if name not in text]
        + prototype_faults(bodies)
    )


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="tests/peers/run report", description=__doc__)
    parser.add_argument("pages", type=Path, nargs="*", help="check and photograph these instead")
    pages = parser.parse_args().pages
    browser = Browser(folder / "profile")
    faults = []
    try:
        for page, width in ((page, width) for page in pages for width in WIDTHS):
            faults += browser.faults(page, width)
            browser.photograph(page.with_name(f"{page.stem}-{width}.png"))
        faults += [] if pages else check(folder, browser)
    finally:
        browser.process.terminate()
        browser.process.wait()
    print("\n".join(faults) or "no fault")
    return len(faults) > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        sys.exit(main(Path(temporary)))
