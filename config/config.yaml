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
    members: 20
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

turbulence:
  live_check: 300

validation:
  taylor_green: {grid: 128, reynolds: 1600, duration: 20, interval: 0.1}
  reference: null # A table of t, K and ε for that flow, if you have one.
  duration: 440

transfer:
  reservoir: {size: 100, gain: 0.95, input_scale: 0.2, bias_scale: 0.01, seed: 0, realizations: 10}
  mu: {lowest: 1e-14, highest: 1e4, per_decade: 2}
  batch_size: 50
  sources:
    lorenz: {series: lorenz28, input: x, output: z, washout: 20, length: 10000}
    turbulence: {series: turbulence_source, input: energy, output: dissipation, washout: 20, length: 3000}
  experiments:
    lorenz32: {source: lorenz, target: lorenz32, window: 5, samples: 100, test_length: 5000}
    lorenz40: {source: lorenz, target: lorenz40, window: 5, samples: 100, test_length: 5000}
    turbulence: {source: turbulence, target: turbulence_target, window: 50, samples: 20, test_length: 2000}
