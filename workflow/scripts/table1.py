from snakemake_job import run
from echoshift.papers.inubushi_goto.table_one import table_one

run(snakemake, table_one)
