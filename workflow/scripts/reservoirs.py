from snakemake_job import run
from echoshift.papers.inubushi_goto.reservoirs import draw

run(snakemake, draw)
