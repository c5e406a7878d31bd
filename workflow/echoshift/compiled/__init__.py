"""What the compiled kernels of the solver and of the networks share."""
