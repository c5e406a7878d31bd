from snakemake_job import run
from echoshift.papers.inubushi_goto.transfer import transfer_batch

run(snakemake, transfer_batch)
