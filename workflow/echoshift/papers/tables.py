"""Tables, as Markdown."""

from collections.abc import Iterable, Sequence
from math import floor, log10


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def with_error(mean: float, error: float) -> str:
    """The mean, to the first digit that its error leaves uncertain.

    >>> with_error(35.04, 0.26), with_error(0.7012, 0.0041)
    ('35.0 ± 0.3', '0.701 ± 0.004')
    """
    digits = max(0, -floor(log10(error))) if error > 0 else 3
    return f"{mean:.{digits}f} ± {error:.{digits}f}"
