"""Runs each contender in a fresh process, confined to its cores, and reads its peak memory."""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ["JAX_ENABLE_X64"] = "1"


def _measure(prepare, arguments, cores, repeats, warm_up):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    work = prepare(*arguments)
    if warm_up:
        work()  # It compiles.
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return sorted(seconds)[len(seconds) // 2], peak, answer


def measure(prepare, *arguments, cores=1, repeats=3, warm_up=True):
    """The median seconds, peak MB and answer of the function that `prepare(*arguments)` returns."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, prepare, arguments, cores, repeats, warm_up).result()


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
