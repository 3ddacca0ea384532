"""Similarities (eq. 1 and 2), neighbour search, Laplacians, LSA and `build_graph`."""
