"""Transfer for fields: the experiments of the article's section, and their tables."""
