"""The papers' protocols, their trials and their tables."""
