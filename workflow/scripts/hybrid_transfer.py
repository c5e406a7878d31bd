from snakemake_job import run
from echoshift.papers.extensions.figures import forecast_transfer

run(snakemake, forecast_transfer)
