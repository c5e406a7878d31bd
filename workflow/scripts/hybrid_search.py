from snakemake_job import run
from echoshift.papers.lesjak_doan.figures import search_traces
from echoshift.papers.lesjak_doan.tables import search

run(snakemake, figure=search_traces, table=search)
