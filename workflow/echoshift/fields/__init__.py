"""Fields: variables on a grid in space, as the inputs and outputs of both estimators."""
