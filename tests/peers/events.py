"""Scores timelines with NumPy, and holds nnksc's scores and its ELAN files against other code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pympi
from numpy.typing import NDArray

from study import Array, Study

RATE = 50
CHANNELS = 6
# The last has all that XML and a spreadsheet could take for more than text.
CLASSES = ["walk", "run", "climb", "gehen über", "turn", '=<a href="x">&amp;']
NO_LABEL = ""


@dataclass(frozen=True)
class Event:
    """Frames count from 0, and the end is not included."""

    start: int
    end: int
    label: str

    def matches(self, other: "Event") -> bool:
        shared = min(self.end, other.end) - max(self.start, other.start)
        union = max(self.end, other.end) - min(self.start, other.start)
        return self.label == other.label and 2 * shared >= union


@dataclass(frozen=True)
class TestedTake:
    frames: int
    truth: list[Event]
    found: list[Event]


def labels_by_frame(events: list[Event], frames: int) -> NDArray[np.object_]:
    labels = np.full(frames, NO_LABEL, object)
    for event in events:
        labels[event.start : event.end] = event.label
    return labels


def scores(takes: list[TestedTake]) -> dict[str, float]:
    """The figures have the names that nnksc gives them."""
    right = hits = 0
    for take in takes:
        truth, found = (labels_by_frame(events, take.frames) for events in (take.truth, take.found))
        right += int(np.sum(truth == found))
        unmatched = list(take.truth)
        for event in take.found:
            if partners := [other for other in unmatched if event.matches(other)]:
                unmatched.remove(partners[0])
                hits += 1
    found_events = sum(len(take.found) for take in takes)
    return {
        "frame_accuracy": right / sum(take.frames for take in takes),
        "event_f1": 2 * hits / (found_events + sum(len(take.truth) for take in takes)),
        "false_alarms": found_events - hits,
    }


def events_by_take(spans: pd.DataFrame) -> dict[str, list[Event]]:
    events: dict[str, list[Event]] = {}
    for row in spans.itertuples():
        event = Event(row.start_frame - 1, row.end_frame, row.label.removeprefix("'"))
        events.setdefault(str(row.recording), []).append(event)
    return events


def made_take(seconds: int, seed: int) -> tuple[Array, list[Event]]:
    """Frames × channels of noise, in which activities of 4 to 20 s alternate with rests."""
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, (len(CLASSES), CHANNELS))
    random = np.random.default_rng(seed)
    values = random.normal(0, 0.3, (seconds * RATE, CHANNELS))
    events: list[Event] = []
    start = RATE
    while (end := start + int(random.integers(4 * RATE, 20 * RATE))) < len(values):
        kind = (seed + len(events)) % len(CLASSES)
        cycles = (0.6 + 0.4 * kind) * random.uniform(0.9, 1.1) * np.arange(end - start) / RATE
        values[start:end] += np.sin(2 * np.pi * cycles[:, None] + phases[kind])
        events.append(Event(start, end, CLASSES[kind]))
        start = end + int(random.integers(RATE, 8 * RATE))
    return values, events


def made_study(folder: Path, takes: list[tuple[Array, list[Event]]]) -> Study:
    paths = [folder / f"take{number}.npy" for number in range(len(takes))]
    rows = []
    for path, (values, events) in zip(paths, takes, strict=True):
        np.save(path, values)
        rows += [(path.stem, event.start + 1, event.end, event.label) for event in events]
    spans = pd.DataFrame(rows, columns=["recording", "start_frame", "end_frame", "label"])
    spans.to_csv(folder / "spans.csv", index=False)
    reading = {"data.rate": RATE, "data.axes": ["frame", "channel"]}
    return Study(folder, paths, {**reading, "segment.table": "spans.csv"})


def agreement(folder: Path) -> list[bool]:
    takes = [made_take(120, seed) for seed in range(4)]
    study = made_study(folder, takes)
    ours = study.call("run", "--set", "evaluate.timeline=true")["results"][0]["timeline"]
    found = events_by_take(study.table("timeline"))
    theirs = scores(
        [
            TestedTake(len(values), truth, found.get(f"take{number}", []))
            for number, (values, truth) in enumerate(takes)
        ]
    )
    checks = {f"the timeline's {name}": ours[name] == figure for name, figure in theirs.items()}

    study.call("export", "timeline", str(path := folder / "found.eaf"), "--overwrite")
    document = pympi.Elan.Eaf(str(path))
    checks["ELAN's tiers, as pympi reads them"] = len(document.get_tier_names()) == len(takes)
    for take, events in found.items():
        expected = [(1000 * e.start // RATE, 1000 * e.end // RATE, e.label) for e in events]
        checks[f"ELAN's {take}"] = sorted(document.get_annotation_data_for_tier(take)) == expected
    for name, holds in checks.items():
        if not holds:
            print(f"{name}: no agreement")
    return list(checks.values())
