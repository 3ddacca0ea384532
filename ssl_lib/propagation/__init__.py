"""Spreading labels over a graph."""
