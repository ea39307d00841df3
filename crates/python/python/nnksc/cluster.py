"""Spreads a manifest's work over a Dask cluster, which does the scheduling and the retries.

The workers must see the manifest and the recordings under the paths that the caller does. They
must also share `artifacts` with it, unless `remote` names a folder or `s3://BUCKET/PREFIX`.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nnksc import _commands
from nnksc._commands import Json
from nnksc._settings import Settings, StrPath

if TYPE_CHECKING:
    from distributed import Client

# So that the others can take over from a worker that is slow, or lost.
SHARDS_PER_THREAD = 4
# A cluster with no worker yet, and no plan for any, is taken to grow to this many threads.
UNKNOWN_THREADS = 16
RETRIES = 2


def distances(
    client: "Client",
    manifest: StrPath,
    settings: Settings | None = None,
    *,
    shards: int | None = None,
    artifacts: StrPath = "artifacts",
    remote: StrPath | None = None,
) -> list[Json]:
    """Computes the missing distances into `artifacts`, and returns each shard's report."""
    options = {"until": "distance", **_places(artifacts, remote)}
    reports = _spread(client, _commands.run, manifest, settings, shards, options)
    _commands.run(manifest, settings, **options)
    return reports


def sweep(
    client: "Client",
    manifest: StrPath,
    settings: Settings | None = None,
    *,
    shards: int | None = None,
    artifacts: StrPath = "artifacts",
    remote: StrPath | None = None,
) -> Json:
    """Runs the grid's points, and returns what `nnksc.sweep` would. Call `distances` first."""
    options = _places(artifacts, remote)
    _spread(client, _commands.sweep, manifest, settings, shards, options)
    return _commands.sweep(manifest, settings, **options)


def _places(artifacts: StrPath, remote: StrPath | None) -> Json:
    """A worker's current folder is not the caller's."""
    if remote is not None and "://" not in str(remote):
        remote = os.path.abspath(remote)
    return {"artifacts": os.path.abspath(artifacts), "remote": remote}


def _expected_threads(client: "Client") -> int:
    """Workers that were asked for count too, as in a batch queue they arrive one by one."""
    present = list(client.nthreads().values())
    planned = len(getattr(client.cluster, "plan", ()))
    if present:
        return max(sum(present), planned * max(present))
    return max(planned * _planned_threads_per_worker(client), UNKNOWN_THREADS)


def _planned_threads_per_worker(client: "Client") -> int:
    """Dask's own clusters state `nthreads`, and those of dask-jobqueue the `cores` of a job."""
    options = (getattr(client.cluster, "new_spec", None) or {}).get("options", {})
    cores_each = (options.get("cores") or 1) // (options.get("processes") or 1)
    return int(options.get("nthreads") or max(cores_each, 1))


def _spread(
    client: "Client",
    task: Callable[..., Json],
    manifest: StrPath,
    settings: Settings | None,
    shards: int | None,
    options: Json,
) -> list[Json]:
    count = shards or SHARDS_PER_THREAD * _expected_threads(client)
    path = os.path.abspath(manifest)

    def shard(index: int) -> Json:
        return task(path, settings, shard=f"{index}/{count}", threads=1, **options)

    futures: Any = client.map(shard, range(1, count + 1), pure=False, retries=RETRIES)
    reports: list[Json] = client.gather(futures)
    return reports
