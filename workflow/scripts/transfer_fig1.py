from snakemake_job import run
from echoshift.papers.inubushi_goto.lorenz_figure import domains

run(snakemake, domains)
