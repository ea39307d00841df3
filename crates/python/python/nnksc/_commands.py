"""The command's tasks as functions. Each returns what `--json` prints.

`settings` are manifest keys, as in `{"model.alpha": 0.5}`. Other keywords are the command's
options, such as `artifacts`, `until`, `force`, `shard`, `remote`, `out`, `overwrite` and `threads`.
"""

import json
import os
from collections.abc import Sequence
from typing import Any

from nnksc import _native
from nnksc._settings import Settings, StrPath, assignments

Json = dict[str, Any]


def run(manifest: StrPath, settings: Settings | None = None, **options: Any) -> Json:
    """Runs what is not cached."""
    return _call("run", [manifest], settings, options)


def plan(manifest: StrPath, settings: Settings | None = None, **options: Any) -> Json:
    """Says what would run and why, and writes nothing."""
    return _call("plan", [manifest], settings, options)


def sweep(manifest: StrPath, settings: Settings | None = None, **options: Any) -> Json:
    """Runs every point of the manifest's grid, and ranks them."""
    return _call("sweep", [manifest], settings, options)


def export(
    manifest: StrPath, what: str, out: StrPath, settings: Settings | None = None, **options: Any
) -> Json:
    """Writes one product, such as "model" or "distances", computing what is missing."""
    return _call("export", [manifest, what, out], settings, options)


def compare(
    manifest: StrPath,
    first: str | int,
    second: str | int,
    settings: Settings | None = None,
    **options: Any,
) -> Json:
    """Says in which channels and phases the second class differs from the first, and by how much.

    `align` is "dtw" or "linear".
    """
    return _call("compare", [manifest, str(first), str(second)], settings, options)


def report(manifest: StrPath, settings: Settings | None = None, **options: Any) -> Json:
    """Writes one offline HTML page, to `out`."""
    return _call("report", [manifest], settings, options)


def predict(
    model: StrPath, *files: StrPath, settings: Settings | None = None, **options: Any
) -> Json:
    """Labels the recordings in some files, cut as in training, or calls them unknown."""
    return _call("predict", [model, *files], settings, options)


def search(
    model: StrPath | None,
    query: StrPath,
    *within: StrPath,
    settings: Settings | None = None,
    **options: Any,
) -> Json:
    """Finds where `query` occurs in long takes. A model also ranks the recordings by likeness."""
    files = [query] if model is None else [model, query]
    return _call("search", files, settings, {"in": within, **options})


def count(*files: StrPath, settings: Settings | None = None, **options: Any) -> Json:
    """Counts the repetitions in some files or, given a `model`, those of each class in them."""
    return _call("count", files, settings, options)


def inspect(*files: StrPath, settings: Settings | None = None) -> Json:
    """Describes recordings, shared matrices and models."""
    return _call("inspect", files, settings, {})


def _call(
    command: str, arguments: Sequence[StrPath], settings: Settings | None, options: Json
) -> Json:
    threads = options.pop("threads", None)
    flags = ["--json"]
    for name, given in {**options, "set": assignments(settings)}.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                text = os.fspath(value) if isinstance(value, os.PathLike) else value
                flags.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={text}"))
    line = ["nnksc", command, *flags, "--", *(os.fspath(argument) for argument in arguments)]
    printed: Json = json.loads(_native.execute(line, threads))
    return printed
