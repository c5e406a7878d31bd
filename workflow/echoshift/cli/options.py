"""What several commands ask for."""

from collections.abc import Iterable
from pathlib import Path

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

time_option = click.option(
    "--time",
    metavar="NAME",
    help="The time column, or `none` for evenly spaced rows.  [default: found by its name]",
)


def require_distinct(written: Iterable[Path | None], read: Iterable[Path | None]) -> None:
    taken = {path.resolve() for path in read if path}
    for path in filter(None, written):
        if path.resolve() in taken:
            raise ValueError(
                f"{path} would be overwritten, but it is also an input or another output"
            )
        taken.add(path.resolve())
