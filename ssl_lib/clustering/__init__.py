"""Learning a kernel from links, and clustering it."""
