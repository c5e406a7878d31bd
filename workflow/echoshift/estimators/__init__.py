"""The public estimators, which join the learning code to users' arrays and files."""
