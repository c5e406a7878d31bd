"""`echoshift predict`."""

from pathlib import Path

import click

from echoshift.cli.options import EXISTING_FILE, NEW_FILE, require_distinct, time_option


@click.command()
@click.argument("model", type=EXISTING_FILE)
@click.argument("file", type=EXISTING_FILE)
@click.option("--out", type=NEW_FILE, required=True, help="CSV, or NetCDF if it ends in .nc.")
@time_option
def predict(model: Path, file: Path, out: Path, time: str | None) -> None:
    """Infer MODEL's outputs, with a 90% band, for every row of FILE.

    Rows are empty while the reservoirs warm up: at the start, and after each gap.
    """
    require_distinct([out], [model, file])

    from echoshift.sensor.from_files import predict_file

    predict_file(model, file, out, time)
    click.echo(f"Wrote {out}.")
