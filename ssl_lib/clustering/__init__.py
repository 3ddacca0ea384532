"""The default clustering, `ConstrainedClustering`, and the choice of pairs to ask about."""
