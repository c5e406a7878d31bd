from snakemake_job import run
from echoshift.papers.extensions.comparison import summarise

run(snakemake, summarise)
