from pathlib import Path

from snakemake_job import logged, write
from echoshift.estimators.from_files import fit_files

with logged(snakemake):
    options, output = snakemake.params.settings, snakemake.output
    options |= {key: list(map(Path, files)) for key, files in snakemake.input.items()}
    options |= {"model": Path(output.model), "sweep": Path(output.sweep)}
    options |= {"mu": float(options["mu"])} if "mu" in options else {}
    write(fit_files(plots=list(map(Path, output.plots)), **options) + "\n", output.summary)
