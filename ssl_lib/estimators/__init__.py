"""Few labels on any texts, in the style of scikit-learn."""
