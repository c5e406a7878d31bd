from snakemake_job import run
from echoshift.papers.inubushi_goto.flow_statistics import summarise

run(snakemake, summarise)
