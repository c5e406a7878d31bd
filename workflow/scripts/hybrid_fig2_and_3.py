from snakemake_job import run
from echoshift.papers.lesjak_doan.figures import data_only, hybrids

run(snakemake, plain=data_only, hybrid=hybrids)
