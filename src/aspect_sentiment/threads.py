"""How many threads to compute on. Libraries count the visible cores, of which a container may get only a share."""

import os
import sys

POOL_VARIABLES = ("OMP_NUM_THREADS", "RAYON_NUM_THREADS")  # of PyTorch and BLAS, and of the tokenizer


def usable_cores() -> int:
    from joblib import cpu_count  # it reads the limits of cgroups, and the affinity

    return int(cpu_count())


def thread_count() -> int:
    """PyTorch's count where it is loaded, since a program may have set that. Another thread may be importing it."""
    if torch_threads := getattr(sys.modules.get("torch"), "get_num_threads", None):
        return int(torch_threads())
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked), 1) if asked.isdecimal() else usable_cores()


def keep_to_cpu_limit() -> None:
    """Shrink the pools that are larger than the limit, loaded or not. `OMP_NUM_THREADS` overrules this."""
    if "OMP_NUM_THREADS" in os.environ or (cores := usable_cores()) >= (os.cpu_count() or 1):
        return
    from threadpoolctl import ThreadpoolController

    if torch := sys.modules.get("torch"):
        torch.set_num_threads(min(cores, torch.get_num_threads()))
    for pool in ThreadpoolController().lib_controllers:
        pool.set_num_threads(min(cores, pool.num_threads))
    for name in POOL_VARIABLES:
        os.environ.setdefault(name, str(cores))
