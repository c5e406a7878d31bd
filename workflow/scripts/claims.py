from snakemake_job import run
from echoshift.papers.claims import judge

run(snakemake, judge)
