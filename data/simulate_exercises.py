"""Writes data/Exercises, the simulated study that the tutorial uses. It needs only Python."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "Exercises"
RATE = 25
PEOPLE = 8
TAKES = 2
HEADER = "time (s),hip (deg),knee (deg),trunk (deg)"
# Each take has these movements, in an order of its own.
SCRIPT = ["squat", "squat", "shallow squat", "shallow squat", "bow", "bow", "march"]
NOISE_DEGREES = 0.6
MARCH_STEP_SECONDS = 1.1


@dataclass
class Pose:
    hip: float
    knee: float
    trunk: float


@dataclass
class Movement:
    deepest: Pose
    seconds: float
    repeats: bool = False


MOVEMENTS = {
    "squat": Movement(Pose(hip=85, knee=100, trunk=25), seconds=2.6),
    "shallow squat": Movement(Pose(hip=85, knee=85, trunk=32), seconds=2.2),
    "bow": Movement(Pose(hip=65, knee=12, trunk=65), seconds=2.4),
    "march": Movement(Pose(hip=50, knee=65, trunk=4), seconds=7.7, repeats=True),
}


class Person:
    def __init__(self, number: int) -> None:
        self.random = random.Random(number)
        self.stance = Pose(*(self.random.gauss(5, 2) for _ in range(3)))
        self.reach = Pose(*(self.random.gauss(1, 0.08) for _ in range(3)))
        self.pace = self.random.lognormvariate(0, 0.1)

    def rest(self) -> list[Pose]:
        return [self.stance] * round(self.random.uniform(1, 3) * RATE)

    def perform(self, movement: Movement) -> list[Pose]:
        seconds = movement.seconds * self.pace * self.random.lognormvariate(0, 0.1)
        cycles = round(seconds / MARCH_STEP_SECONDS) if movement.repeats else 1
        deepest = [
            angle * reach * self.random.gauss(1, 0.05)
            for angle, reach in zip(
                vars(movement.deepest).values(), vars(self.reach).values(), strict=True
            )
        ]
        # Going down and coming up take unequal times.
        skew = self.random.uniform(-0.1, 0.1)
        frames = round(seconds * RATE)
        poses = []
        for frame in range(frames):
            phase = (frame + 0.5) / frames * cycles % 1
            depth = math.sin(math.pi * (phase + skew * math.sin(math.pi * phase))) ** 2
            stance = vars(self.stance).values()
            poses.append(Pose(*(a + depth * b for a, b in zip(stance, deepest, strict=True))))
        return poses

    def record(self, path: Path) -> list[str]:
        """Writes one take, and gives its rows for the table of spans."""
        poses, spans = self.rest(), []
        for label in self.random.sample(SCRIPT, len(SCRIPT)):
            start = len(poses) + 1
            poses += self.perform(MOVEMENTS[label])
            spans.append(f"{path.stem},{start},{len(poses)},{label}")
            poses += self.rest()
        lines = [HEADER]
        for frame, pose in enumerate(poses):
            angles = (self.random.gauss(angle, NOISE_DEGREES) for angle in vars(pose).values())
            lines.append(",".join([f"{frame / RATE:.2f}", *(f"{angle:.1f}" for angle in angles)]))
        write(path, lines)
        return spans


def write(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def main() -> None:
    spans = ["recording,start_frame,end_frame,label"]
    for number in range(1, PEOPLE + 1):
        person = Person(number)
        for take in range(1, TAKES + 1):
            spans += person.record(FOLDER / "takes" / f"subject{number}_take{take}.csv")
    write(FOLDER / "spans.csv", spans)
    Person(PEOPLE + 1).record(FOLDER / "new" / f"subject{PEOPLE + 1}_take1.csv")


if __name__ == "__main__":
    main()
