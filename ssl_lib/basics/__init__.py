"""Input checks and metrics."""
