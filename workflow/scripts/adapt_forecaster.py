from snakemake_job import run
from echoshift.papers.extensions.forecast_transfer import adapt

run(snakemake, adapt)
