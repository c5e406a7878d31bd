"""`echoshift predict`."""

from pathlib import Path
from typing import Any

import click

from echoshift.cli import options


@click.command()
@click.argument("model", type=options.EXISTING_FILE)
@click.argument("file", type=options.IN_OR_PIPE)
@click.option(
    "--out", type=options.NEW_FILE, required=True, help="CSV, .csv.gz, .parquet, .nc or -."
)
@click.option(
    "--measured",
    metavar="NAME",
    multiple=True,
    help="An output whose values in FILE are to correct the model, each from its own row on.",
)
@options.reading_options
@options.missing_option
def predict(
    model: Path,
    file: Path,
    out: Path,
    measured: tuple[str, ...],
    missing: tuple[str, ...],
    **reading: Any,
) -> None:
    """Infer MODEL's outputs, with a 90% band, for every row of FILE.

    Rows are empty while the model warms up: at the start, and after each gap. Outputs in FILE are
    read only with --measured. "-" is standard input or output, a row at a time.
    """
    options.require_distinct([out], [model, file])

    from echoshift.estimators.from_files import predict_file
    from echoshift.files.atomic import is_stream

    predict_file(model, file, out, missing=missing, measured=measured, **reading)
    if str(out) != "-" and not is_stream(out):
        click.echo(f"Wrote {out}.")
