from snakemake_job import run
from echoshift.papers.lesjak_doan.figures import alone_and_hybrid

run(snakemake, alone_and_hybrid)
