"""How the commands and the workflow's jobs talk to their user."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

notes = logging.getLogger("echoshift.recordings")
"""What was found in a user's data, and what was done about it."""

USER_ERRORS = (ValueError, OSError, MemoryError, ArithmeticError)
"""Raised for bad input, a full machine or a diverged run. They need no traceback."""


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or repr(error)


def show_log() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("echoshift").setLevel(logging.INFO)


@contextmanager
def held_back() -> Iterator[None]:
    """Notes on the data are shown once the work has succeeded, so that a failure is one line."""
    held: list[logging.LogRecord] = []
    hold: Any = held.append  # It returns None, which stops a record.
    notes.addFilter(hold)
    try:
        yield
    finally:
        notes.removeFilter(hold)
    for note in {each.getMessage(): each for each in held}.values():
        notes.handle(note)
