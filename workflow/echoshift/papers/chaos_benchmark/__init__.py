"""The forecaster and its rivals on the dysts collection, by the score of Zhang & Gilpin."""
