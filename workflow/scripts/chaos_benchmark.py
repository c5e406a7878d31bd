from snakemake_job import run
from echoshift.papers.chaos_benchmark.summary import figure, gathered, table, with_baseline

run(
    snakemake,
    scores=lambda batches, baseline: gathered(batches),
    figure=lambda batches, baseline: figure(gathered(batches)),
    table=lambda batches, baseline: table(with_baseline(gathered(batches), baseline)),
)
