results: results
recompute: false

series:
  turbulence_source:
    {system: navier_stokes, grid: 32, viscosity: 0.064, forcing: 2, interval: 0.2,
     spin_up: 50, duration: 3020, seed: 1}
  turbulence_target:
    {system: navier_stokes, grid: 128, viscosity: 0.008, forcing: 2, interval: 0.2,
     coarse_spin_up: 40, spin_up: 10, duration: 170, members: 20, seed: 2}
  printed_forcing:
    {system: navier_stokes, grid: 32, viscosity: 0.064, forcing: 1, interval: 0.2,
     spin_up: 50, duration: 1000, seed: 3}
