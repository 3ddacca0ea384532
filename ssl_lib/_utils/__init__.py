"""Validation, label encoding, arithmetic, progress and threads, which every method shares."""
