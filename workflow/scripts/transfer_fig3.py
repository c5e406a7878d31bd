from snakemake_job import run
from echoshift.papers.inubushi_goto.flow_figures import spectra, time_series, vorticity

run(snakemake, series=time_series, spectra=spectra, vorticity=vorticity)
