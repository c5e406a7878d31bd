"""What this process may use of its machine."""

import os
from pathlib import Path

import psutil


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
