# Everything computed live, at a small but resolved scale:
#     snakemake --cores 8 --configfile config/quick.yaml
# Keys that are not given here come from config.yaml.
recompute: true

series:
  turbulence_source: {duration: 1020}
  turbulence_target: {grid: 64, viscosity: 0.02, duration: 270, members: 2}
  printed_forcing: {duration: 300}

transfer:
  sources:
    turbulence: {length: 1000}
  experiments:
    turbulence: {samples: 5, test_length: 250}

forecast:
  protocol: {training: 250}
  sizes: [100, 250, 500]
  realizations: 3
  adaptation: {lengths: [2, 15], realizations: 2}

comparison:
  seeds: 1
  test_rows: 10000
  similarity: {windows: 4}
