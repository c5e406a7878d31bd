# The papers' scale. config/README.md explains every key.
results: results
recompute: false

series:
  lorenz28: {system: lorenz, rho: 28, interval: 0.01, duration: 10020, seed: 28}
  lorenz32: {system: lorenz, rho: 32, interval: 0.01, duration: 5520, seed: 32}
  lorenz40: {system: lorenz, rho: 40, interval: 0.01, duration: 5520, seed: 40}
  turbulence_source:
    system: navier_stokes
    grid: 32
    viscosity: 0.064
    forcing: 2
    interval: 0.2
    spin_up: 50
    duration: 3020
    seed: 1
  turbulence_target:
    system: navier_stokes
    grid: 128
    viscosity: 0.008
    forcing: 2
    interval: 0.2
    coarse_spin_up: 40
    spin_up: 10
    duration: 170
    members: 20 # Each yields 150 time units after its washout.
    seed: 2
  printed_forcing: # The source flow with the force as the paper prints it.
    system: navier_stokes
    grid: 32
    viscosity: 0.064
    forcing: 1
    interval: 0.2
    spin_up: 50
    duration: 1000
    seed: 3
  cdv: {system: charney_devore, gamma: 0.2, interval: 0.5, dt: 0.1, duration: 42000, members: 10, seed: 4}
  cdv_target: {system: charney_devore, gamma: 0.19, interval: 0.5, dt: 0.1, duration: 30000, seed: 5}
  ks: {system: kuramoto_sivashinsky, length: 35, points: 64, interval: 0.25, dt: 0.25, duration: 13000, members: 10, seed: 6}
  ks_target: {system: kuramoto_sivashinsky, length: 36, points: 64, interval: 0.25, dt: 0.25, duration: 7000, seed: 7}

turbulence:
  live_check: 300

validation:
  taylor_green: {grid: 128, reynolds: 1600, duration: 20, interval: 0.1}
  reference: null # A table of t, K and ε for that flow, if you have one.
  duration: 440

transfer:
  reservoir: {size: 100, gain: 0.95, input_scale: 0.2, bias_scale: 0.01, seed: 0, realizations: 10}
  mu: {lowest: 1e-14, highest: 1e4, per_decade: 2}
  batch_size: 100
  sources:
    lorenz: {series: lorenz28, input: x, output: z, washout: 20, length: 10000}
    turbulence: {series: turbulence_source, input: energy, output: dissipation, washout: 20, length: 3000}
  experiments:
    lorenz32: {source: lorenz, target: lorenz32, window: 5, samples: 100, test_length: 5000}
    lorenz40: {source: lorenz, target: lorenz40, window: 5, samples: 100, test_length: 5000}
    turbulence: {source: turbulence, target: turbulence_target, window: 50, samples: 20, test_length: 2000}

forecast:
  protocol: {training: 500, washout: 100, starts: 50, spacing: 3, limit: 20, threshold: 0.4}
  sizes: [100, 200, 500, 1000, 2000]
  tuning_size: 500
  realizations: 10
  seed: 0
  batch_size: 10
  experiments: # Tables 1 to 5 of the supplement.
    cdv:
      series: cdv
      modes: 5
      models:
        esn: {degree: 3.5, leak: 0.8778, input_scale: 0.64999, spectral_radius: 0.7, ridge: 1e-5}
        hybrid_a: {degree: 3.5, leak: 0.8778, input_scale: 0.8, spectral_radius: 0.55, ridge: 5e-5}
        hybrid_b: {degree: 2.5, leak: 0.8099, input_scale: 0.40499, spectral_radius: 0.65, ridge: 1e-5}
    ks19:
      series: ks
      modes: 19
      models:
        esn: {degree: 3.5, leak: 1, input_scale: 0.1, spectral_radius: 0.3, ridge: 1e-5}
        hybrid_a: {degree: 3, leak: 1, input_scale: 0.378, spectral_radius: 0.4, ridge: 5e-5}
        hybrid_b: {degree: 2.5, leak: 0.95, input_scale: 0.4, spectral_radius: 0.3, ridge: 5e-5}
    ks29:
      series: ks
      modes: 29
      models:
        esn: {degree: 3.5, leak: 1, input_scale: 0.1, spectral_radius: 0.3, ridge: 1e-5}
        hybrid_a: {degree: 2.5, leak: 0.8499, input_scale: 0.5, spectral_radius: 0.35, ridge: 1e-4}
        hybrid_b: {degree: 3, leak: 0.95, input_scale: 0.045, spectral_radius: 0.3, ridge: 7.2e-5}
  adaptation:
    targets: {cdv: cdv_target, ks19: ks_target}
    models: [esn, hybrid_b]
    lengths: [1, 2, 5, 15, 50]
    realizations: 4
  search:
    steps: 3
    widen: {experiments: [cdv, ks19], models: [esn, hybrid_b]}

comparison: # The method for users' data, against the paper's.
  seeds: 1
  source_rows: 100000
  test_rows: 10000
  experiments: [lorenz32, lorenz40, turbulence]
  windows: {lorenz32: 20, lorenz40: 10}
  lengths: {lorenz32: [0.5, 1.5, 15], turbulence: [2, 4, 12]}
  middle: {grid: 64, viscosity: 0.0226, seed: 8} # Halfway to the target, on logarithmic scales.
  unseen: # Systems that had no part in designing the method. Columns are components of the state.
    cdv: {source: cdv, target: cdv_target, inputs: [0, 1], output: 3, window_rows: 500, windows: 10}
    ks: {source: ks, target: ks_target, inputs: [0, 8], output: 4, window_rows: 500, windows: 10}
  similarity: {rho: [28, 30, 32, 36, 40, 50, 60, 80], windows: 3}

benchmark: # See docs/benchmark.md.
  data: null # The folder of outside data. Without it, ./data is tried.
  parts: [identification, transfer, forecasting, forecast_transfer, chaos, fields]
  sets: [] # All of them.
  pairs: all # Or designed_on, or set_aside.
  trajectories: null # A file of dysts systems, in place of integrating them.
  methods: [echoshift, parroting, polynomial, reservoirpy] # And chronos, if you install it.
  systems: [] # All of them.
  batches: 16

own_data: {} # See docs/own-data.md.

paper:
  also: [] # Add search or validation to print their results too.
