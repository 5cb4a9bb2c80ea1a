"""The differ, the verdict and the report's records. Nothing here calls a model or opens a file."""
