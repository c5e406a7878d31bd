"""What both estimators' bands promise."""

COVERAGE = 0.9
NORMAL_HALF_WIDTH = 1.645  # Standard deviations that hold that much of a normal distribution.
