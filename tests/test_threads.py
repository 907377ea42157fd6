import torch

from aspect_sentiment import threads
from support.checks import run_python

SCRIPT = """
import os, sys
del os.environ["OMP_NUM_THREADS"]
os.environ.update(dict(each.split("=") for each in sys.argv[1:]))
os.cpu_count = lambda: 64
import threadpoolctl, torch
torch.set_num_threads(8)
from aspect_sentiment import threads
print(threads.thread_count(), os.environ.get("RAYON_NUM_THREADS"))
print(max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
"""


def test_pools_shrink_to_the_cpu_limit():
    """joblib takes this variable like a cgroup's quota."""
    assert run_python("-c", SCRIPT, "LOKY_MAX_CPU_COUNT=1").split() == ["1", "1", "1"]


def test_a_number_of_threads_that_was_asked_for_stays(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    monkeypatch.setattr(threads, "usable_cores", lambda: 1)
    monkeypatch.setattr(torch, "set_num_threads", None)
    threads.keep_to_cpu_limit()
    monkeypatch.delitem(threads.sys.modules, "torch")
    assert threads.thread_count() == 5
