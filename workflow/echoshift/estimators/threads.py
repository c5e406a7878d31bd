"""Gives BLAS its threads back after fits that have overlapped in several of the user's threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from threadpoolctl import threadpool_limits

_FIRST = Lock()


@contextmanager
def restoring_threads() -> Iterator[None]:
    """threadpoolctl lets only the thread that first limited OpenBLAS lift that limit.

    So the first fit lifts it when it ends, even if another goes on.
    """
    if not _FIRST.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(None):
            yield
    finally:
        _FIRST.release()
