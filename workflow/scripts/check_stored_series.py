from snakemake_job import run
from echoshift.papers.inubushi_goto.flow_statistics import check_live

run(snakemake, check_live)
