import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import nnksc
import numpy as np
import pytest
from distributed import Client, LocalCluster
from nnksc import cluster


@pytest.fixture(scope="module")
def client():
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=3, threads_per_worker=1, **local) as workers,
        Client(workers) as client,
    ):
        yield client


def test_a_killed_worker_changes_no_bit(client):
    random = np.random.default_rng(0)
    for take in range(300):
        np.save(f"{take:03}.npy", random.normal(size=(random.integers(300, 900), 2)))
    Path("study.toml").write_text("data.path = '[0-9]*.npy'\ndistance.normalize = 'none'")
    with ThreadPoolExecutor() as threads:
        victim = min(client.run(os.getpid).values())
        running = threads.submit(cluster.distances, client, "study.toml")
        while not any(Path("artifacts").glob("distance/*/[0-9a-f]*.parquet")):
            assert not running.done(), running.result()
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        assert len(running.result()) == 12
    assert victim not in client.run(os.getpid).values()
    gathered = nnksc.export("study.toml", "distances", "shared.npy")
    assert gathered["stages"][2]["pairs_computed"] == 0
    nnksc.export("study.toml", "distances", "alone.npy", artifacts="cold")
    assert Path("shared.npy").read_bytes() == Path("alone.npy").read_bytes()


def test_a_sweep_is_gathered_from_its_shards(client, root):
    manifest = root / "pipelines/basic-motions.toml"
    keys = {"evaluate.repeats": 2, "sweep.model.sparsity": [2, 4]}
    gathered = cluster.sweep(client, manifest, keys, shards=4, remote="remote")
    assert {stage["status"] for stage in gathered["stages"]} == {"cached"}
    assert gathered["results"] == nnksc.sweep(manifest, keys, artifacts="cold")["results"]


@pytest.mark.parametrize(
    ("present", "planned", "shards"),
    [(2, 0, 16), (1, 5, 40), (0, 10, 80), (0, 0, 64)],
)
def test_workers_that_are_still_starting_get_shards(present, planned, shards):
    starting = SimpleNamespace(
        nthreads=lambda: dict.fromkeys(range(present), 2),
        cluster=SimpleNamespace(plan=set(range(planned)), new_spec={"options": {"nthreads": 2}}),
        map=lambda task, indices, **options: list(indices),
        gather=lambda futures: futures,
    )
    np.save("takes.npy", np.arange(24.0).reshape(3, 2, 4))
    Path("study.toml").write_text("data.path = 'takes.npy'\ndistance.normalize = 'none'")
    assert len(cluster.distances(starting, "study.toml")) == shards
