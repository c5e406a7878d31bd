from snakemake_job import run
from echoshift.papers.recorded_series import read_series

run(snakemake, read_series)
