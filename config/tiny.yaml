# Every rule in about a minute, to try out a machine or a cluster. The numbers mean nothing.
recompute: true

series:
  lorenz28: {duration: 60}
  lorenz32: {duration: 60}
  lorenz40: {duration: 60}
  turbulence_source: {grid: 16, viscosity: 0.12, spin_up: 10, duration: 100}
  turbulence_target: {grid: 20, viscosity: 0.09, coarse_spin_up: 5, spin_up: 5, duration: 60, members: 2}
  printed_forcing: null
  cdv: {duration: 3000, averaging: 2000, members: 2}
  cdv_target: {duration: 3000, averaging: 2000}
  ks: {points: 48, duration: 800, averaging: 3000, members: 2}
  ks_target: null

validation:
  taylor_green: {grid: 16, reynolds: 100, duration: 2}
  duration: 50

transfer:
  reservoir: {size: 30, realizations: 2}
  mu: {per_decade: 1}
  batch_size: 3
  sources:
    lorenz: {washout: 5, length: 50}
    turbulence: {washout: 10, length: 90}
  experiments:
    lorenz32: {window: 3, samples: 4, test_length: 20}
    lorenz40: {window: 3, samples: 3, test_length: 20}
    turbulence: {window: 15, samples: 3, test_length: 40}

forecast:
  protocol: {training: 20, washout: 20, starts: 4, spacing: 1, limit: 4}
  sizes: [20, 60]
  tuning_size: 40
  realizations: 2
  experiments: {ks29: null}
  adaptation: {targets: {ks19: null}, models: [hybrid_b], lengths: [1, 4], realizations: 2}
  search: {steps: 1, widen: {experiments: [cdv], models: [esn]}}

comparison:
  seeds: 1
  source_rows: 2000
  test_rows: 1000
  experiments: [lorenz32, turbulence]
  windows: {lorenz32: 2, turbulence: 2}
  lengths: {lorenz32: [1], turbulence: [2]}
  middle: {grid: 18, viscosity: 0.1}
  unseen: {cdv: {window_rows: 200, windows: 2}, ks: null}
  similarity: {rho: [30, 40], windows: 2}

benchmark: {sets: [tanks, wiener, sunspots], systems: [Lorenz, Rossler], batches: 2}
