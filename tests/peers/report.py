"""Opens reports in headless Chromium, their figures in librsvg, and BVH in other readers."""

import argparse
import io
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import bvh
import bvhio
import numpy as np
import pandas as pd
from PIL import Image

from browser import Browser
from study import Shape, Study, nnksc, write_ts

LONG_NAME = "standing shoulder abduction with the {} arm held straight, second session"
NAMES = ["<script>alert(1)</script>", "=1+1", "../Übung 走"]
NAMES += [LONG_NAME.format(side) for side in ("left", "right")]
TAKES = 8 * len(NAMES)
# These takes get the label of the next class.
PLANTED = (3, 11, 27)
WIDTHS = (1280, 390)
# This is A4 less the page's margins, in CSS pixels.
PRINTED_WIDTH = 702
# WCAG 2 asks this of small text.
LEAST_CONTRAST = 4.5

# Each of these scripts lists the elements that are at fault.
CUT_OFF_LABELS = """[...document.querySelectorAll('.wide > svg text')].filter(text => {
    const [inner, outer] = [text, text.ownerSVGElement].map(part => part.getBoundingClientRect());
    return inner.left < outer.left - 1 || inner.right > outer.right + 1
        || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
}).map(text => text.textContent)"""
OFF_THE_PAPER = """[...document.querySelectorAll('th, td, .wide > svg')].filter(part => {
    const frames = [document.body, part.closest('.wide')];
    const edge = Math.min(...frames.map(frame => frame.getBoundingClientRect().right));
    return part.getBoundingClientRect().right > edge + 1;
}).map(part => part.textContent.slice(0, 40))"""
COLOURS = """(() => {
    const of = (parts, property) => [...new Set(
        [...document.querySelectorAll(parts)].map(part => getComputedStyle(part)[property]))];
    return {
        paper: [...of('body', 'backgroundColor'), ...of('.wide > svg > title + rect', 'fill')],
        ink: [...of('h1, p, li, td, dt, dd, a, figcaption', 'color'), ...of('svg text', 'fill')],
    };
})()"""
PLAY_STATES = "[...new Set(document.getAnimations().map(animation => animation.playState))]"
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


def skeletons(folder: Path) -> Study:
    """Classes with awkward names, in which each joint swings in its own way."""
    random = np.random.default_rng(0)
    takes = []
    swings = random.uniform(-40, 40, (len(NAMES), 18))
    for number in range(TAKES):
        phases = np.linspace(0, 6, 40)[:, None] + random.normal(0, 0.2, 18)
        takes.append(folder / f"take{number}.bvh")
        frames = swings[number % len(NAMES)] * np.sin(phases)
        np.savetxt(takes[-1], frames, fmt="%.4f", header=SKELETON.strip(), comments="")
    names = [NAMES[(number + (number in PLANTED)) % len(NAMES)] for number in range(TAKES)]
    labels = pd.DataFrame({"id": [take.stem for take in takes], "label": names})
    labels.to_csv(folder / "labels.csv", index=False)
    # Five keys make a table that is wider than the paper, unless it wraps.
    grid = {
        "sweep.model.alpha": [0.1, 1],
        "sweep.model.beta": [1, 5],
        "sweep.model.sparsity": [4, 8],
        "sweep.model.min_gain": [0.001, 0.002],
        "sweep.gram.sigma_scale": [1, 2],
    }
    settings = {"data.labels": "labels.csv", "evaluate.baselines": "all", "evaluate.repeats": 2}
    return Study(folder, takes, {**settings, **grid})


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


def layout_faults(browser: Browser, page: Path) -> Iterator[str]:
    browser.emulate()
    yield from browser.open(page)
    for width in WIDTHS:
        browser.resize(width)
        if browser.value("document.documentElement.scrollWidth") > width:
            yield f"{page.name} is wider than {width} px"
    yield from (f"{text} is cut off" for text in browser.value(CUT_OFF_LABELS))
    browser.resize(PRINTED_WIDTH)
    browser.emulate("print")
    yield from (f"{text} is off the paper" for text in browser.value(OFF_THE_PAPER))


def luminance(colour: str) -> float:
    """The relative luminance of WCAG 2, of a colour such as "rgb(31, 41, 51)"."""
    parts = np.array(re.findall(r"\d+", colour)[:3], dtype=float) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return float(linear @ [0.2126, 0.7152, 0.0722])


def colour_faults(browser: Browser) -> Iterator[str]:
    """All text can be read in both modes, and a dark page is printed light."""
    for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
        browser.emulate(media, color_scheme=scheme)
        colours = browser.value(COLOURS)
        for paper in map(luminance, colours["paper"]):
            if (paper < 0.5) != ((media, scheme) == ("screen", "dark")):
                yield f"the paper is wrong for {scheme} mode in {media}"
            for ink in colours["ink"]:
                darker, lighter = sorted([paper, luminance(ink)])
                if (lighter + 0.05) / (darker + 0.05) < LEAST_CONTRAST:
                    yield f"{ink} is hard to read in {scheme} mode"


def motion_faults(browser: Browser) -> Iterator[str]:
    """The switch turns the figures from their first state to the other, and back."""
    cases = {
        "no-preference": ("Pause the moving figures", ["running", "paused"]),
        "reduce": ("Let the figures move", ["paused", "running"]),
    }
    for preference, (label, states) in cases.items():
        browser.emulate(reduced_motion=preference)
        if browser.value("document.querySelector('.switch').innerText").strip() != label:
            yield f"the switch does not say: {label}"
        for state in states:
            if browser.value(PLAY_STATES) != [state]:
                yield f"with motion set to {preference}, the figures are not {state}"
            browser.value("document.querySelector('.switch').click()")


def print_faults(browser: Browser, pdf: Path) -> Iterator[str]:
    """Poppler must find the last column of the widest tables on the printed sheets."""
    browser.emulate("")
    browser.print_to(pdf)
    printed = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
    letters = "".join(printed.split())
    for text in ("splits won", "balanced accuracy", "the model says suspicion", "Made by nnksc"):
        if text.replace(" ", "") not in letters:
            yield f'"{text}" is not printed'


def content_faults(browser: Browser) -> Iterator[str]:
    browser.emulate()
    text = browser.value("document.body.innerText")
    yield from (f"{name} is lost" for name in NAMES if name not in text)

    def texts(selector: str) -> Any:
        return browser.value(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    suspects = texts("#checks h3 + p + .wide td:first-child")[: len(PLANTED)]
    if set(suspects) != {f"take{number}" for number in PLANTED}:
        yield f"the first suspects are {suspects}"
    labels = texts("#quality .row figure:first-child text")
    for side in ("left", "right"):
        if not any(side in label for label in labels):
            yield f"the confusion matrix does not tell the {side} arm from the other"


def figure_faults(folder: Path) -> Iterator[str]:
    """librsvg must draw each figure with its title, and with nothing that runs off its edge."""
    for file in sorted(folder.iterdir()):
        root = ElementTree.parse(file).getroot()
        shown = "".join(text.text or "" for text in root.iterfind(".//{*}text"))
        if not "".join(shown.split()).startswith("".join((root[0].text or "").split())):
            yield f"{file.name} does not show its title"
        if root.find(".//{*}image") is not None and "Deeper blue" not in shown:
            yield f"{file.name} has pixels, which would blur"
        png = subprocess.check_output(["rsvg-convert", file])
        is_inked = np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 250
        if is_inked.mean() < 0.02:
            yield f"{file.name} is blank"
        if is_inked[[0, -1]].any() or is_inked[:, [0, -1]].any():
            yield f"{file.name} runs off its edge"


def report_faults(browser: Browser, manifest: Path, page: Path, *more: str) -> Iterator[str]:
    """Writes a report, and leaves it open in the browser."""
    figures, cache = page.with_suffix(""), page.with_name("artifacts")
    nnksc("report", manifest, "--out", page, "--svg", figures, "--artifacts", cache, *more)
    size, count = page.stat().st_size, len(list(figures.iterdir()))
    print(f"{page.name}: {size / 1e6:.2f} MB, {count} figures")
    if size > 10e6:
        yield f"{page.name} is too large"
    yield from layout_faults(browser, page)
    yield from colour_faults(browser)
    yield from figure_faults(figures)


def check(folder: Path, browser: Browser) -> Iterator[str]:
    bad = folder / "bad.html"
    bad.write_text(
        "<img src=missing.png><script>console.error(1)</script>"
        "<div class=wide><table style=min-width:2000px><td>wide</table></div>"
    )
    found = " ".join(layout_faults(browser, bad))
    for fault in ("has a script", "missing.png", "wider than 390", "off the paper"):
        if fault not in found:
            yield f"this goes unseen: {fault}"

    walks = write_ts(folder / "walks.ts", Shape(520, 20, 30, 3, classes=26).series(), 26)
    many = Study(folder, [walks], {"evaluate.folds": 2})
    yield from report_faults(browser, many.manifest, folder / "many.html")

    sine = Path(__file__).parents[2] / "pipelines/association/sine.toml"
    yield from report_faults(browser, sine, folder / "sine.html", "--set", "evaluate.repeats=1")

    (folder / "skeletons").mkdir()
    bodies = skeletons(folder / "skeletons")
    yield from report_faults(browser, bodies.manifest, bodies.manifest.with_name("bodies.html"))
    yield from content_faults(browser)
    yield from motion_faults(browser)
    yield from print_faults(browser, folder / "bodies.pdf")
    yield from prototype_faults(bodies)


def look_at(page: Path, browser: Browser) -> Iterator[str]:
    """Checks a page, and leaves photographs and a PDF beside it."""
    yield from layout_faults(browser, page)
    yield from colour_faults(browser)
    for width, scheme in zip(WIDTHS, ("light", "dark"), strict=True):
        browser.resize(width)
        browser.emulate(color_scheme=scheme)
        browser.photograph(page.with_name(f"{page.stem}-{width}.png"))
    browser.emulate("")
    browser.print_to(page.with_suffix(".pdf"))


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="tests/peers/run report", description=__doc__)
    parser.add_argument("pages", type=Path, nargs="*", help="check and photograph these instead")
    pages = parser.parse_args().pages
    browser = Browser(folder / "profile")
    try:
        faults = [fault for page in pages for fault in look_at(page, browser)]
        faults += [] if pages else check(folder, browser)
    finally:
        browser.close()
    print("\n".join(faults) or "no fault")
    return len(faults) > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        sys.exit(main(Path(temporary)))
