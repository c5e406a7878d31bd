"""Which rows of a series train and which test. Quick to import."""

from typing import NamedTuple

from echoshift.systems.sampling import count_intervals


class Span(NamedTuple):
    """Rows of one member. The reservoir always runs from that member's first row."""

    member: int
    start: int
    stop: int


class Split(NamedTuple):
    windows: list[Span]
    rest: list[Span]


def split(
    members: int,
    rows: int,
    interval: float,
    washout: float,
    length: float,
    window: float = 0,
    samples: int = 0,
) -> Split:
    """`samples` training windows, and after them `length` time units more.

    No two spans overlap, none lies across two members, and none starts within a member's washout.

    >>> split(members=2, rows=10, interval=1, washout=2, length=5, window=3, samples=2)
    Split(windows=[Span(member=0, start=2, stop=5), Span(member=0, start=5, stop=8)], \
rest=[Span(member=0, start=8, stop=10), Span(member=1, start=2, stop=5)])
    """
    skipped = count_intervals(washout, interval, "washout")
    size = count_intervals(window, interval, "window")
    wanted = count_intervals(length, interval, "length")
    windows: list[Span] = []
    rest = []
    for member in range(members):
        start = skipped
        while len(windows) < samples and start + size <= rows:
            windows.append(Span(member, start, start + size))
            start += size
        stop = min(rows, start + wanted)
        if len(windows) == samples and stop > start:
            rest.append(Span(member, start, stop))
            wanted -= stop - start
    if wanted or len(windows) < samples:
        need = f"{samples} windows of {window:g} and " * bool(samples) + f"{length:g} time units"
        have = f"{members} × {(rows - 1) * interval:g}, each less a washout of {washout:g}"
        raise ValueError(f"the series is too short for {need}: it has {have}")
    return Split(windows, rest)
