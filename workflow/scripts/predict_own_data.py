from pathlib import Path

from snakemake_job import logged
from echoshift.estimators.from_files import predict_file

with logged(snakemake):
    model, recording = map(Path, snakemake.input)
    predict_file(model, recording, Path(snakemake.output[0]), **snakemake.params.reading)
