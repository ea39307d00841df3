"""Compares the seconds that `plan` expects of each stage with those that the run then takes."""

import argparse
import tempfile
from pathlib import Path

from study import Shape, Study, write_ts

# A stage that is quicker than this is not worth planning for.
LEAST_SECONDS = 0.1
WALKS = [
    Shape(400, 60, 200, 6),
    Shape(2500, 20, 20, 3, classes=5),
    Shape(60, 800, 1500, 2, None, 4),
]
MODELS: dict[str, dict[str, object]] = {
    "default": {"evaluate.repeats": 2},
    "paper": {"preset": "paper", "evaluate.repeats": 2},
    "one view": {"distance.radius": 10, "evaluate.repeats": 2, "evaluate.baselines": "all"},
    "blend": {"distance.views": ["zscore-band", "derivative-band"], "evaluate.repeats": 2},
}


def ratios(study: Study, *more: str) -> dict[str, float]:
    """The expected seconds over the true ones, for the stages that are not quick."""
    planned, run = (study.call(name, *more)["stages"] for name in ("plan", "run"))
    return {
        true["name"]: expected["seconds"] / true["seconds"]
        for expected, true in zip(planned, run, strict=True)
        if max(expected["seconds"], true["seconds"]) > LEAST_SECONDS
    }


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run plans", description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, help="labelled .ts files, each a study")
    parser.add_argument("--threads", default="1")
    arguments = parser.parse_args()
    files = arguments.data or [
        write_ts(folder / f"{shape.count}.ts", shape.series(), shape.classes) for shape in WALKS
    ]
    everything: list[float] = []
    for file in files:
        for model, settings in MODELS.items():
            study = Study(folder, [file], settings)
            for state, change in (("cold", ()), ("other α", ("--set", "model.alpha=0.3"))):
                found = ratios(study, "--threads", arguments.threads, *change)
                cells = "  ".join(f"{stage} {ratio:.2f}" for stage, ratio in found.items())
                print(f"{file.stem[:20]:<22}{model:<10}{state:<9}{cells}", flush=True)
                everything += found.values()
    within = sum(0.5 <= ratio <= 2 for ratio in everything)
    print(f"{within} of {len(everything)} stages are within a factor of two.")
    print(f"The ratios range from {min(everything):.2f} to {max(everything):.2f}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
