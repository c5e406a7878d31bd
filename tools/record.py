"""Copies the benchmark's results to resources/benchmarks, for the article and the manual."""

from pathlib import Path

import click

from echoshift.papers.benchmark.catalogue import PARTS
from echoshift.papers.benchmark.records import make_baseline, record
from echoshift.planning.benchmark import scoring_digests

FOLDER = Path(__file__).parents[1] / "resources/benchmarks"


@click.command(help=__doc__)
@click.argument("results", default="results", type=click.Path(file_okay=False, path_type=Path))
@click.option("--baseline", is_flag=True, help="Then make the record the baseline, at a release.")
def main(results, baseline):
    digests = scoring_digests()
    for line in record(results, FOLDER, digests):
        click.echo(line)
    for part in [*PARTS, "chaos"] if baseline else ():
        make_baseline(FOLDER, part)


if __name__ == "__main__":
    main()
