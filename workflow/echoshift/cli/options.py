"""What several commands ask for."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
IN_OR_PIPE = click.Path(exists=True, allow_dash=True, path_type=Path)

_READING = (
    click.option(
        "--time",
        metavar="NAME",
        help="The time column, or `none` for evenly spaced rows.  [default: found]",
    ),
    click.option("--runs", metavar="NAME", help="The column or dimension that tells runs apart."),
    click.option(
        "--header",
        metavar="LINE",
        type=click.IntRange(min=0),
        help="The line that names the columns; with 0 they go by number.  [default: found]",
    ),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet.  [default: found]"),
    click.option("--decimal", type=click.Choice(".,"), help="The decimal mark.  [default: found]"),
    click.option("--time-format", metavar="FORMAT", help="Such as %d/%m/%Y.  [default: found]"),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how to read a file."""
    for option in reversed(_READING):
        command = option(command)
    return command


missing_option = click.option(
    "--missing",
    metavar="CODE",
    multiple=True,
    help="A number or word that stands for a missing value; `none` takes every number as measured.",
)


def require_distinct(written: Iterable[Path | None], read: Iterable[Path | None]) -> None:
    taken = {path.resolve() for path in read if path and str(path) != "-"}
    for path in filter(None, written):
        if path.resolve() in taken and not path.is_char_device():
            raise ValueError(
                f"{path} would be overwritten, but it is also an input or another output"
            )
        if path.suffix.lower() == ".nc" and path.parent.is_dir() and path.resolve().parent in taken:
            raise ValueError(f"{path} would lie among the snapshots that are read: choose another")
        taken.add(path.resolve())
