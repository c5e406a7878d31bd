from pathlib import Path

from snakemake_job import logged, read, write
from echoshift.papers.dns_validation.decay_table import read_decay
from echoshift.papers.dns_validation.figures import dns_validation, validation_table

with logged(snakemake):
    files = snakemake.input
    reference = read_decay(Path(files.reference)) if files.reference else None
    results = read(files.decay), read(files.runs), reference
    write(dns_validation(*results), snakemake.output.figure)
    write(validation_table(*results), snakemake.output.table)
