"""Writes Python's values as the command's `--set` takes them."""

import json
import os
from collections.abc import Mapping
from typing import Any

StrPath = str | os.PathLike[str]
Settings = Mapping[str, Any]


def assignments(settings: Settings | None, prefix: str = "") -> list[str]:
    """A key may have dots, or hold a mapping as a section does."""
    found = []
    for key, value in (settings or {}).items():
        if isinstance(value, Mapping):
            found += assignments(value, f"{prefix}{key}.")
        else:
            found.append(f"{prefix}{key}={_toml(value)}")
    return found


def _toml(value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return json.dumps("none" if value is None else value, ensure_ascii=False)
