from snakemake_job import run
from echoshift.papers.chaos_benchmark.summary import figure
from echoshift.papers.extensions.recorded import chaos_table

run(snakemake, table=chaos_table, figure=lambda chaos: figure(chaos))
