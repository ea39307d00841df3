"""Prints the licences of the crates that the command and the wheel are built from."""

import json
import subprocess
import sys
from pathlib import Path

LICENCE_NAMES = ("licen", "copying", "copyright", "notice")


def main() -> None:
    query = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]
    packages = json.loads(subprocess.check_output(query))["packages"]
    # Many crates have the same text, which is printed once.
    crates_by_text: dict[bytes, list[str]] = {}
    for package in packages:
        if package["source"] is None:
            continue
        files = sorted(Path(package["manifest_path"]).parent.iterdir())
        texts = [
            file.read_bytes()
            for file in files
            if file.is_file() and file.name.lower().startswith(LICENCE_NAMES)
        ]
        stated = f"{package['license']}; see {package['repository']}".encode()
        for text in texts or [stated]:
            crates_by_text.setdefault(text, []).append(f"{package['name']} {package['version']}")
    for text, crates in crates_by_text.items():
        sys.stdout.buffer.write(f"==== {', '.join(crates)}\n\n".encode() + text + b"\n\n")


if __name__ == "__main__":
    main()
