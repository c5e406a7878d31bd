from snakemake_job import run
from echoshift.papers.extensions.figures import errors, table

run(snakemake, figure=errors, table=table)
