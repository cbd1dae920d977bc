import os
import signal
import socket

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from lib.errors import InputError
from lib.study import study


@pytest.fixture(scope="module")
def shops():
    random, months = (
        np.random.default_rng(0),
        pd.date_range("2015", periods=48, freq="MS"),
    )
    return {
        n: pd.Series(random.normal(100, 5, 48) + months.month, months)
        for n in range(14)
    }


@pytest.fixture(scope="module")
def alone(shops):
    return study(shops, horizon=3)


def test_two_processes_give_the_same_forecasts(shops, alone, monkeypatch):
    monkeypatch.setattr("lib.study.workers.WORTH_PROCESSES", 2)
    steps = []
    pd.testing.assert_frame_equal(
        study(shops, 3, progress=steps.append).forecast, alone.forecast
    )
    assert "  14 of 14" in steps and "Ridge" in alone.forecast


def test_a_dask_cluster_gives_the_same_forecasts_though_a_worker_is_killed(
    shops, alone
):
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    killed = []

    def kill_one_midway(step):
        if step.endswith(" of 14") and not killed:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    with cluster:
        result = study(
            shops, 3, progress=kill_one_midway, cluster=cluster.scheduler_address
        )
    assert killed
    for table in "forecast", "backtest", "totals":
        pd.testing.assert_frame_equal(getattr(result, table), getattr(alone, table))


def test_an_address_with_no_scheduler_is_named(shops, monkeypatch):
    monkeypatch.setattr("lib.study.workers.PATIENCE", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            study(shops, 3, cluster=address)
