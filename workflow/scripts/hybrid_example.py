from snakemake_job import run
from echoshift.papers.lesjak_doan.figures import example

run(snakemake, example)
