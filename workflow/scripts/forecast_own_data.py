from pathlib import Path

from snakemake_job import logged, write
from echoshift.estimators.from_files import forecast_file

with logged(snakemake):
    options, output = snakemake.params.settings, snakemake.output
    options |= {key: list(map(Path, snakemake.input[key])) for key in ("source", "test")}
    options |= {"out": Path(output.forecast), "save": Path(output.model)}
    report = forecast_file(
        Path(snakemake.input.file), plots=list(map(Path, output.plots)), **options
    )
    write(report + "\n", output.summary)
