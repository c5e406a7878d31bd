from snakemake_job import run
from echoshift.papers.benchmark.jobs import gathered
from echoshift.papers.benchmark.tables import report

run(
    snakemake,
    scores=lambda sets, baseline: gathered(sets),
    table=lambda sets, baseline: report(gathered(sets), baseline),
)
