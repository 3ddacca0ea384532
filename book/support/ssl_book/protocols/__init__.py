"""The two papers' experiments, step by step, and the other ways to read them."""
