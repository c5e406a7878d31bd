"""What is asked of a model. A task divides the data into folds, and scores held-out runs."""
