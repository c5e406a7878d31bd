"""Progress of a long job: a bar on a terminal, and otherwise a log line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

log = logging.getLogger(__name__)
SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(done: float, total: float) -> Iterator[Callable[[float, str], None]]:
    """Yield a function that takes the work done so far and a short status."""
    started = reported = time.monotonic()
    bar = tqdm(
        initial=done,
        total=total,
        disable=not sys.stderr.isatty(),
        bar_format="{desc} {percentage:3.0f}%|{bar}| {remaining} left",
        smoothing=0.02,
        delay=2,  # Seconds. A short job needs no bar.
    )

    def report(now_done: float, status: str) -> None:
        nonlocal reported
        now_done = min(now_done, total)
        if not bar.disable:
            bar.set_description_str(status, refresh=False)
            bar.update(now_done - bar.n)
        elif (now := time.monotonic()) - reported >= SECONDS_BETWEEN_LINES and now_done > done:
            reported = now
            left = tqdm.format_interval((now - started) * (total - now_done) / (now_done - done))
            log.info("%s, %.0f%%, %s left", status, 100 * now_done / total, left)

    with bar, nullcontext() if bar.disable else logging_redirect_tqdm():
        yield report
