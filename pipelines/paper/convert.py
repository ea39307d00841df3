"""Turns one of the authors' .mat files into the matrix and the label table that a manifest names.

python convert.py squat_data_PCA.mat data/paper/squat_pca
"""

import sys
from pathlib import Path

import numpy as np
from scipy.io import loadmat


def convert(source: str, stem: str) -> None:
    contents = loadmat(source)
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    np.save(f"{stem}_squared_distances.npy", contents["alldistances"])
    rows = [f"{row},{int(label)}\n" for row, label in enumerate(contents["list_labels"].ravel())]
    Path(f"{stem}_labels.csv").write_text("id,label\n" + "".join(rows))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(sys.argv[1], sys.argv[2])
