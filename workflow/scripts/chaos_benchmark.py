from snakemake_job import run
from echoshift.papers.chaos_benchmark.summary import figure, gathered, table

run(
    snakemake,
    scores=gathered,
    figure=lambda batches: figure(gathered(batches)),
    table=lambda batches: table(gathered(batches)),
)
