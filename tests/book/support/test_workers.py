"""Experiments on a real Dask scheduler with two worker processes, all on loopback."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from ssl_book import trials
from ssl_book.workers import run_on_cluster

distributed = pytest.importorskip("distributed", reason="Dask is in the cluster extra")
dask = pytest.importorskip("dask")

pytestmark = pytest.mark.slow

PARAMETERS = {"corpus": "sample", "per_category": 20, "link_counts": "4,10", "n_link_sets": 25}


@pytest.fixture
def cluster(root, tmp_path):
    """A client, and the processes of the scheduler and of both workers."""
    program, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", file]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    commands = [[*program, "scheduler", "--port", "0", *shared]]
    commands += 2 * [[*program, "worker", "--nthreads", "1", "--no-nanny", *shared]]
    env = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}
    started = [subprocess.Popen(c, cwd=root, env=env, stderr=subprocess.DEVNULL) for c in commands]
    try:
        with distributed.Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, started
    finally:
        for process in started:
            process.kill()
            process.wait()


def start(root, folder, name, **parameters):
    parameters = PARAMETERS | {"n_runs": 3, "output": f"{name}.csv"} | parameters
    flags = [word for item in parameters.items() for word in ("-p", *map(str, item))]
    command = [sys.executable, "-m", "papermill", root / "notebooks/experiments/paper_b.ipynb"]
    return psutil.Popen([*command, f"{name}.ipynb", *flags], cwd=folder)


def wait_for_trials(run, folder):
    while len(list(folder.glob("*.trial"))) < 5:
        assert run.poll() is None
        time.sleep(0.01)


def test_the_table_is_the_local_one_whatever_happens_on_the_way(root, tmp_path, cluster):
    client, (_, *workers) = cluster
    address = client.scheduler.address
    assert start(root, tmp_path, "local", n_jobs=1).wait() == 0
    expected = (tmp_path / "local.csv").read_bytes()

    assert start(root, tmp_path, "whole", scheduler=address).wait() == 0
    assert (tmp_path / "whole.csv").read_bytes() == expected
    assert min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 5

    run = start(root, tmp_path, "killed", scheduler=address)
    wait_for_trials(run, tmp_path / "killed.trials")
    workers[0].kill()
    assert len(list(tmp_path.glob("killed.trials/*.trial"))) in range(5, 50)
    assert run.wait() == 0
    assert (tmp_path / "killed.csv").read_bytes() == expected

    run = start(root, tmp_path, "stopped", scheduler=address)
    wait_for_trials(run, tmp_path / "stopped.trials")
    (kernel,) = (child for child in run.children() if "ipykernel_launcher" in child.cmdline())
    kernel.send_signal(signal.SIGINT)
    run.wait()
    assert not (tmp_path / "stopped.csv").exists()
    assert start(root, tmp_path, "stopped", n_jobs=1).wait() == 0
    assert "of 50 were finished earlier" in (tmp_path / "stopped.ipynb").read_text("utf-8")
    assert (tmp_path / "stopped.csv").read_bytes() == expected
    assert not list(tmp_path.glob("*.trials"))


def test_a_run_that_cannot_succeed_says_so(settings, cluster, monkeypatch):
    chosen = settings("paper_b", scheduler=cluster[0].scheduler.address)
    with pytest.raises(FileNotFoundError):  # and not taken for a lost connection
        trials.run_trials(os.stat, [("no such file",)], chosen, "trials")
    with monkeypatch.context() as patch:
        patch.setattr(trials, "_source_as_loaded", lambda _: "edited here, and not on the workers")
        with pytest.raises(RuntimeError, match="another version of ssl_lib"):
            trials.run_trials(abs, [(1,)], chosen, "trials")
    with pytest.raises(distributed.KilledWorker):
        trials.run_trials(os._exit, [(1,)], chosen, "trials")


def test_settings_that_a_notebook_defines_reach_the_workers(run_experiment, cluster):
    local, _ = run_experiment("perplexity")
    remote, _ = run_experiment("perplexity", scheduler=cluster[0].scheduler.address)
    assert remote.equals(local)


def test_a_lost_scheduler_stops_the_run(cluster):
    client, (scheduler, *_) = cluster
    calls = (partial(time.sleep, 0.1) for _ in range(100))
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        answers = run_on_cluster(calls, client.scheduler.address)
        next(answers)
        client.close()
        scheduler.kill()
        with pytest.raises(ConnectionError, match="was lost"):
            list(answers)
