"""Where a command's plot goes when the user names none."""

import hashlib
from collections.abc import Sequence
from itertools import count
from pathlib import Path


def signature(command: str, result: Path) -> str:
    """For a plot's metadata, by which the next run knows that it may replace it."""
    return f"echoshift {command} {hashlib.sha256(result.name.encode()).hexdigest()[:16]}"


def default_plot(command: str, result: Path) -> Path:
    """RESULT.pdf; or RESULT-command.pdf, RESULT-command2.pdf and so on, if that is another file."""
    stem, mark = result.name, signature(command, result).encode()
    for suffix in (".nc", ".gz", ".csv", ".parquet"):
        stem = stem.removesuffix(suffix)
    endings = (("", f"-{command}")[n] if n < 2 else f"-{command}{n}" for n in count())
    plots = (result.with_name(f"{stem}{ending}.pdf") for ending in endings)
    return next(p for p in plots if not p.exists() or (p.is_file() and mark in p.read_bytes()))


def require_drawable(plots: Sequence[Path]) -> None:
    for plot in plots:
        if plot.suffix.lower() not in (".pdf", ".png", ".svg"):
            raise ValueError(f"the plot {plot} must end in .pdf, .png or .svg")
