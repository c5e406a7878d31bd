"""The `echoshift` command. Commands import their libraries only when they run."""

import gc
import signal
import sys
import threading
from typing import Any

import click

import echoshift
from echoshift.cli.dns import dns
from echoshift.cli.fit import fit
from echoshift.cli.forecast import forecast
from echoshift.cli.predict import predict
from echoshift.cli.reproduce import reproduce
from echoshift.cli.store import store
from echoshift.messages import USER_ERRORS, one_line, show_log


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # The reader has had enough, which click takes quietly.
        except USER_ERRORS as error:
            if context.params["traceback"]:
                raise
            raise click.ClickException(one_line(error)) from error


@click.group(
    cls=_Commands,
    commands=[dns, fit, forecast, predict, reproduce, store],
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.version_option(echoshift.__version__)
@click.option("--traceback", is_flag=True, help="Show where in the code an error arose.")
def main(traceback: bool) -> None:
    """Reservoir computing on chaotic systems, from the equations up."""
    gc.set_threshold(100_000)  # At the default, collections slow the imports by half.
    show_log()
    if threading.current_thread() is threading.main_thread():
        # As an exception, a termination removes the files that are only partly written.
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))
