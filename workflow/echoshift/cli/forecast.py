"""`echoshift forecast`."""

from pathlib import Path
from typing import Any

import click

from echoshift.cli import options
from echoshift.files.atomic import is_stream
from echoshift.files.plots import default_plot, require_drawable


@click.command()
@click.argument("file", type=options.IN_OR_PIPE)
@click.option("--output", metavar="NAME", multiple=True, help="A column or a field, or a pattern.")
@click.option("--input", metavar="NAME", multiple=True, help="A column whose future is known.")
@click.option(
    "--source", type=options.FILE_OR_FOLDER, multiple=True, help="Long data of a similar system."
)
@click.option("--steps", type=click.IntRange(min=1), required=True, help="Rows to forecast.")
@click.option(
    "--out", type=options.NEW_FILE, required=True, help="CSV, .csv.gz, .parquet, .nc or -."
)
@click.option("--samples", type=click.IntRange(0, 10_000), default=0, help="Futures to draw too.")
@click.option(
    "--test", type=options.FILE_OR_FOLDER, multiple=True, help="Other data, for a rolling backtest."
)
@click.option("--save", type=options.NEW_FILE, help="Keep the model in this file.")
@click.option("--model", type=options.EXISTING_FILE, help="Use a saved model instead of fitting.")
@click.option("--washout", type=click.IntRange(min=1), help="The most rows that a history needs.")
@options.reading_options
@options.missing_option
@click.option(
    "--plot", "plots", type=options.NEW_FILE, multiple=True, help="[default: OUT, ending in .pdf]"
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Of reservoirs and samples.")
def forecast(file: Path, out: Path, plots: tuple[Path, ...], **given: Any) -> None:
    """Continue the series or the field in FILE, with a 90% band. No settings are needed.

    Rows at FILE's end that have inputs and no outputs give the future inputs. With --source, the
    model is learnt there and adapted to FILE. Each option that names data may repeat.
    """
    if not (given["output"] or given["model"]):
        raise click.UsageError("Name a column with --output, or give a saved --model.")
    if given["model"] and given["source"]:
        raise click.UsageError("--model is used as it is, so it takes no --source.")
    piped = str(out) == "-" or is_stream(out)
    plots = plots or (() if piped else (default_plot("forecast", out),))
    read = [file, *given["source"], *given["test"], given["model"]]
    options.require_distinct([out, *plots, given["save"]], read)
    require_drawable(plots)

    from echoshift.estimators.from_files import forecast_file

    click.echo(forecast_file(file, out=out, plots=plots, **given), err=piped)
    if not piped:
        click.echo(f"Wrote {out} and {', '.join(map(str, filter(None, [*plots, given['save']])))}.")
