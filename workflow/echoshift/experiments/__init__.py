"""The papers' protocols: Datasets in, Datasets out."""
