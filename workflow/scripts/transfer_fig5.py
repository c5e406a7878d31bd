from snakemake_job import run
from echoshift.papers.inubushi_goto.sweep_figures import single_sample

run(snakemake, single_sample)
