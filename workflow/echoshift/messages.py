"""How the commands and the workflow's jobs talk to their user."""

import logging

USER_ERRORS = (ValueError, OSError, MemoryError, ArithmeticError)
"""Raised for bad input, a full machine or a diverged run. They need no traceback."""


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or repr(error)


def show_log() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("echoshift").setLevel(logging.INFO)
