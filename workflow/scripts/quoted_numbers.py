from snakemake_job import run
from echoshift.papers.quoted import numbers

run(snakemake, numbers)
