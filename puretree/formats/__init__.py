"""Trees for machines: model files, code and SQL."""
