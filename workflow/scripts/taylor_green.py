from snakemake_job import run
from echoshift.papers.dns_validation.taylor_green import taylor_green_decay

run(snakemake, taylor_green_decay)
