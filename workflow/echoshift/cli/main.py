"""The `echoshift` command. Commands import their libraries only when they run."""

import logging
from typing import Any

import click

import echoshift
from echoshift.cli.dns import dns
from echoshift.cli.fit import fit
from echoshift.cli.predict import predict
from echoshift.cli.reproduce import reproduce
from echoshift.cli.step import step
from echoshift.cli.store import store
from echoshift.systems.sampling import DivergedError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (ValueError, OSError, MemoryError, DivergedError) as error:
            if context.params["traceback"]:
                raise
            raise click.ClickException(" ".join(str(error).split()) or repr(error)) from error


@click.group(
    cls=_Commands,
    commands=[dns, fit, predict, reproduce, step, store],
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.version_option(echoshift.__version__)
@click.option("--traceback", is_flag=True, help="Show where in the code an error arose.")
def main(traceback: bool) -> None:
    """Reservoir computing on chaotic systems, from the equations up."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("echoshift").setLevel(logging.INFO)
