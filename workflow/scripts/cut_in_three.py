from snakemake_job import run
from echoshift.papers.inubushi_goto.transfer import cut_in_three

run(snakemake, cut_in_three)
