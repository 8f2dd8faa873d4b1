import os
import signal
from concurrent.futures import ThreadPoolExecutor

import coreflab
import psutil
from conftest import wait_until
from distributed import Client, LocalCluster


def test_a_sweep_outlives_a_killed_worker(store, unbroken, gate):
    gate.touch()
    servers = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with servers, Client(servers) as client, ThreadPoolExecutor(1) as background:
        lab = coreflab.open(store.path, quiet=True, executor=client.get_executor(), jobs=2)
        workers = set(client.run(os.getpid).values())
        sweep = background.submit(lab.fit, "demo_pairs", estimator="gated:Gated", features="cand_ord", seed=[1, 2, 3, 4])
        wait_until("both shards work", lambda: sweep.done() or len(list(gate.parent.glob("waiting-*"))) == 2)
        assert not sweep.done(), sweep.result()
        estimators = [psutil.Process(int(file.name.split("-")[1])) for file in gate.parent.glob("waiting-*")]
        assert {estimator.parent().ppid() for estimator in estimators} == workers
        os.kill(workers.pop(), signal.SIGKILL)
        gate.unlink()
        sweep.result(timeout=300)
    words = ("fit", "demo_pairs", "--estimator", "gated:Gated", "--features", "cand_ord", "--seed", "1,2,3,4")
    assert store.parent() == unbroken(*words)
