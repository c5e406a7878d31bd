"""Inubushi & Goto: transfer learning on the Lorenz system and on turbulence."""
