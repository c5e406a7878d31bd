"""`echoshift store`."""

from pathlib import Path

import click

from echoshift.cli.options import EXISTING_FILE


@click.command()
@click.argument("members", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--library", type=click.Path(path_type=Path), default="resources/series")
def store(members: tuple[Path, ...], library: Path) -> None:
    """Keep finished DNS MEMBERS, so that the workflow need not simulate them again."""
    from echoshift.systems.navier_stokes.members import add_to_library

    for member in members:
        click.echo(f"{member} is stored as {add_to_library(member, library)}")
