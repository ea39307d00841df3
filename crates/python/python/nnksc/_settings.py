"""Writes Python's values as the command's `--set` takes them."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

StrPath = str | os.PathLike[str]
Settings = Mapping[str, Any]


class EstimatorSettings(NamedTuple):
    """What an estimator was told, with values as TOML. Each field wins over those before it."""

    seed: str
    assignments: list[str]
    parameters: dict[str, str]


def assignments(settings: Settings | None, prefix: str = "") -> list[str]:
    """Gives `KEY=VALUE` for each key. A key may have dots, or hold a mapping as a section does."""
    lines = []
    for key, value in (settings or {}).items():
        # An empty mapping is written too, since that is how a sensor with no keys is named.
        if isinstance(value, Mapping) and value:
            lines += assignments(value, f"{prefix}{key}.")
        else:
            lines.append(f"{prefix}{key}={as_toml(value)}")
    return lines


def as_toml(value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(as_toml, value))}]"
    if isinstance(value, Mapping):
        pairs = (f"{as_toml(str(key))} = {as_toml(inner)}" for key, inner in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return json.dumps("none" if value is None else value, ensure_ascii=False)
