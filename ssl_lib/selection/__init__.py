"""Choosing the documents to label."""
