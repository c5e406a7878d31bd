from snakemake_job import run
from echoshift.papers.fields.tables import kuramoto_table, plane_table

run(snakemake, kuramoto=kuramoto_table, plane=plane_table)
