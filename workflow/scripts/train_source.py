from snakemake_job import run
from echoshift.papers.inubushi_goto.transfer import train_source

run(snakemake, train_source)
