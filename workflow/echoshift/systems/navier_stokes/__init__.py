"""A pseudo-spectral solver for forced turbulence in a periodic box of side 2π."""
