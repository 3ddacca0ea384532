"""The named corpora and their downloads, the sample, and a toy case."""
