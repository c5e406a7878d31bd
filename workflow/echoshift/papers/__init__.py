"""The protocols, figures and claims of the article. Datasets in, Datasets out."""
