# The paper's lengths for the 128³ flow. Members that are not stored are simulated.
#     snakemake --cores 8 --configfile config/full.yaml
series:
  turbulence_target: {members: 20}

transfer:
  experiments:
    turbulence: {samples: 20, test_length: 2000}
