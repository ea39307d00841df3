"""Writes one take in every format, with other tools where they can."""

from collections.abc import Callable
from pathlib import Path

import ezc3d
import numpy as np
import pandas as pd
import scipy.io

from study import Array, write_ts

RATE = 100
ORDERS = ["ZXY", "XYZ", "YXZ", "ZYX", "XZY", "YZX"]
# The length of each recording, in the formats that hold many.
ARCHIVE_FRAMES = 200


def take(frames: int, points: int = 21) -> Array:
    """Frames × (3 × points), with the digits of a usual export."""
    steps = np.random.default_rng(frames).normal(size=(frames, 3 * points))
    return np.asarray((30 * np.sin(steps.cumsum(0) / 20) + 40).round(4))


def table(values: Array) -> pd.DataFrame:
    frame = pd.DataFrame(values).add_prefix("c")
    frame.insert(0, "time", np.arange(len(values)) / RATE)
    return frame


def rows(values: Array, separator: str) -> str:
    return str(pd.DataFrame(values).to_csv(sep=separator, header=False, index=False))


def cases(values: Array) -> Array:
    """Recordings × channels × frames."""
    return values.reshape(-1, ARCHIVE_FRAMES, values.shape[1]).transpose(0, 2, 1)


def bvh(path: Path, values: Array) -> None:
    """A chain of joints that take turns among the six orders."""
    joints = values.shape[1] // 3 - 1
    lines = ["HIERARCHY"]
    for joint in range(joints):
        names = [f"{axis}position" for axis in "XYZ" * (joint == 0)]
        names += [f"{axis}rotation" for axis in ORDERS[joint % len(ORDERS)]]
        lines += [f"JOINT j{joint}" if joint else "ROOT j0", "{", f"OFFSET {joint % 3} {joint} 0"]
        lines += [f"CHANNELS {len(names)} {' '.join(names)}"]
    lines += ["End Site", "{", "OFFSET 0 1 0", *"}" * (joints + 1), "MOTION"]
    lines += [f"Frames: {len(values)}", f"Frame Time: {1 / RATE}", rows(values, " ")]
    path.write_text("\n".join(lines))


def amc(path: Path, values: Array) -> None:
    names = ["root", *(f"b{bone}" for bone in range(1, values.shape[1] // 3))]
    bone = "begin\nname {}\ndirection 0 1 0\nlength 1\naxis 0 0 0 XYZ\ndof rx ry rz\nend\n"
    path.with_suffix(".asf").write_text(
        ":root\norder TX TY TZ\n:bonedata\n"
        + "".join(map(bone.format, names[1:]))
        + f":hierarchy\n{' '.join(names)}\n"
    )
    frame = "{}\n" + "".join(f"{name} {{}} {{}} {{}}\n" for name in names)
    path.write_text(
        "".join(frame.format(number, *row) for number, row in enumerate(values.tolist(), 1))
    )


def c3d(path: Path, values: Array) -> None:
    file = ezc3d.c3d()
    points = values.reshape(len(values), -1, 3).T
    file["parameters"]["POINT"]["RATE"]["value"] = [RATE]
    file["parameters"]["POINT"]["LABELS"]["value"] = [f"m{n}" for n in range(points.shape[1])]
    file["data"]["points"] = np.concatenate([points, np.ones_like(points[:1])])
    file.write(str(path))


def trc(path: Path, values: Array) -> None:
    markers = range(1, values.shape[1] // 3 + 1)
    lines = [
        "PathFileType\t4\t(X/Y/Z)\ttake.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{RATE}\t{RATE}\t{len(values)}\t{len(markers)}\tmm",
        "Frame#\tTime\t" + "\t\t\t".join(f"m{n}" for n in markers),
        "\t\t" + "\t".join(f"{axis}{n}" for n in markers for axis in "XYZ"),
    ]
    path.write_text("\n".join([*lines, "", table(values).to_csv(sep="\t", header=False)]))


def mot(path: Path, values: Array) -> None:
    path.write_text("take\nendheader\n" + table(values).to_csv(sep="\t", index=False))


def arff(path: Path, values: Array) -> None:
    lines = ["@relation take", "@attribute channels relational"]
    lines += [f"@attribute t{frame} numeric" for frame in range(ARCHIVE_FRAMES)]
    lines += ["@end channels", "@attribute class {a}", "@data"]
    lines += ["'" + "\\n".join(rows(case, ",").split()) + "',a" for case in cases(values)]
    path.write_text("\n".join(lines) + "\n")


def ucr(path: Path, values: Array) -> None:
    series = cases(values).reshape(-1, ARCHIVE_FRAMES)
    path.write_text("".join(f"1\t{line}\n" for line in rows(series, "\t").splitlines()))


WRITERS: dict[str, Callable[[Path, Array], object]] = {
    "take.bvh": bvh,
    "take.amc": amc,
    "take.c3d": c3d,
    "take.mat": lambda path, values: scipy.io.savemat(path, {"x": values}, do_compression=True),
    "take.ts": lambda path, values: write_ts(path, [case.T for case in cases(values)]),
    "take.arff": arff,
    "take_TRAIN.tsv": ucr,
    "take.csv": lambda path, values: table(values).to_csv(path, index=False),
    "take.trc": trc,
    "take.mot": mot,
    "take.parquet": lambda path, values: table(values).to_parquet(path),
    "take.npy": np.save,
    "take.npz": lambda path, values: np.savez_compressed(path, x=values),
}
