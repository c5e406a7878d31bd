"""`echoshift fit`."""

from pathlib import Path
from typing import Any

import click

from echoshift.cli.options import (
    FILE_OR_FOLDER,
    NEW_FILE,
    missing_option,
    reading_options,
    require_distinct,
)
from echoshift.files.plots import default_plot, require_drawable

_FILES: Any = {"type": FILE_OR_FOLDER, "multiple": True}


@click.command()
@click.option(
    "--source",
    "sources",
    **_FILES,
    required=True,
    help="Long labelled data, or a model made from it.",
)
@click.option("--target", "targets", **_FILES, help="Data to adapt to, labelled in some rows.")
@click.option("--test", "tests", **_FILES, help="Held-out labelled data, to report errors on.")
@click.option(
    "--input", "inputs", metavar="NAME", multiple=True, required=True, help="A measured column."
)
@click.option(
    "--output", "outputs", metavar="NAME", multiple=True, required=True, help="A column to infer."
)
@click.option("--model", type=NEW_FILE, required=True, help="The NetCDF file to write.")
@click.option("--mu", type=click.FloatRange(min=0), help="Fix the transfer rate; 0 and inf too.")
@reading_options
@missing_option
@click.option(
    "--plot", "plots", type=NEW_FILE, multiple=True, help="[default: MODEL, ending in .pdf]"
)
@click.option("--sweep", type=NEW_FILE, help="Also write the errors against μ, as NetCDF.")
@click.option("--members", type=int, help="Random networks to average.  [default: 8]")
@click.option("--size", type=int, help="Nodes in each.  [default: 100]")
@click.option(
    "--washout", type=click.IntRange(min=1), help="Spend at most this many rows on warming up."
)
@click.option("--seed", type=click.IntRange(min=0), help="[default: 0]")
def fit(
    sources: tuple[Path, ...],
    targets: tuple[Path, ...],
    tests: tuple[Path, ...],
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    model: Path,
    plots: tuple[Path, ...],
    **options: Any,
) -> None:
    """Learn to infer outputs from inputs on a source, and adapt that to any target.

    Files are delimited text, NetCDF, .xlsx, .parquet or .mat. A NetCDF variable with dimensions of
    space is a field, and so is one in a folder of snapshots. A NAME may be a pattern, such as 'u*'.
    Each option that names data may repeat.
    """
    from echoshift.estimators.from_files import fit_files

    plots = plots or (default_plot("fit", model),)
    require_distinct([model, *plots, options["sweep"]], [*sources, *targets, *tests])
    require_drawable(plots)

    files: Any = {"model": model, "plots": plots, "target": targets, "test": tests}
    click.echo(fit_files(sources, inputs, outputs, **files, **options))
    click.echo(f"Wrote {model} and {', '.join(map(str, plots))}.")
