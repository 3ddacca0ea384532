"""`read_texts`, and the formats of the files that people bring."""
