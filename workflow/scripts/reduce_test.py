from snakemake_job import run
from echoshift.papers.inubushi_goto.transfer import reduce_test

run(snakemake, reduce_test)
