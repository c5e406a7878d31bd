"""`echoshift reproduce`."""

import os
import sys
from pathlib import Path

import click

_PACKAGE = Path(__file__).parents[1]
_PACKAGED = _PACKAGE / "packaged"  # A wheel holds the whole workflow here.
ROOT = _PACKAGED if _PACKAGED.exists() else _PACKAGE.parents[1]


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def reproduce(arguments: tuple[str, ...]) -> None:
    """Run the packaged workflow in the current folder. ARGUMENTS go to Snakemake.

    \b
        echoshift reproduce --cores 8
        echoshift reproduce transfer --cores 8 --configfile config/quick.yaml

    A path under config/ that is not here is taken from the package.
    """

    def located(argument: str) -> str:
        option, equals, path = argument.rpartition("=")
        ours = path.startswith("config/") and not Path(path).exists() and (ROOT / path).exists()
        return f"{option}{equals}{ROOT / path}" if ours else argument

    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*command, *map(located, arguments)])
