"""What this process may use of its machine."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

from echoshift.progress import progress


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
def working(task: str) -> Iterator[Callable[..., None]]:
    """For work that is spread over threads already, with matrices that only lose by more.

    Yields a function that takes the share that is done, and what is being worked on.
    """
    with threadpool_limits(1), progress(0, 1) as report:
        yield lambda share, subject="": report(share, f"{task} {subject}".strip())


def in_parallel[Result](jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run the jobs on threads, as many as OMP_NUM_THREADS allows."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    threads = min(
        usable_cores(), len(jobs), int(allowed) if allowed.isdigit() and int(allowed) else len(jobs)
    )
    if threads < 2:
        return [job() for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda job: job(), jobs))
