"""Similarities, neighbour graphs and Laplacians."""
