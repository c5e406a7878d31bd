"""What this process may use of its machine."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock

import psutil
from threadpoolctl import threadpool_limits

from echoshift.progress import progress

_LIMITED = Lock()


def usable_cores() -> int:
    """Return the cores that the affinity and a container's CPU quota allow."""
    from joblib import cpu_count  # Commands that fit nothing are spared its import.

    return int(cpu_count())


def _group_limits() -> list[int]:
    """The memory limits that a container or a batch system has put on this process."""
    membership = Path("/proc/self/cgroup")
    group = Path(membership.read_text().rpartition("::/")[2].strip() if membership.exists() else "")
    files = [Path("/sys/fs/cgroup", folder, "memory.max") for folder in (group, *group.parents)]
    limits = [file.read_text().strip() for file in files if file.exists()]
    return [int(limit) for limit in limits if limit.isdigit()]


def require_memory(needed: int, purpose: str) -> None:
    available = min([psutil.virtual_memory().available, *_group_limits()])
    if needed > available:
        raise MemoryError(
            f"{purpose} needs about {needed / 2**30:.1f} GiB of memory, "
            f"and {available / 2**30:.1f} GiB are available"
        )


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, unless a fit in this or another thread does so already.

    threadpoolctl lets only the thread that first limited OpenBLAS lift that limit. So the first
    fit lifts it when it ends, even if another goes on.
    """
    with ExitStack() as stack:
        if _LIMITED.acquire(blocking=False):
            stack.callback(_LIMITED.release)
            stack.enter_context(threadpool_limits(1, "blas"))
        yield


@contextmanager
def working(task: str) -> Iterator[Callable[..., None]]:
    """For work that is spread over threads already, with matrices that only lose by more.

    Yields a function that takes the share that is done, and what is being worked on.
    """
    with _one_blas_thread(), progress(0, 1) as report:
        yield lambda share, subject="": report(share, f"{task} {subject}".strip())


def in_parallel[Result](jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run the jobs on threads, as many as OMP_NUM_THREADS allows."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    threads = min(len(jobs), int(allowed) if allowed.isdigit() and int(allowed) else len(jobs))
    if threads < 2 or (threads := min(threads, usable_cores())) < 2:
        return [job() for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda job: job(), jobs))
