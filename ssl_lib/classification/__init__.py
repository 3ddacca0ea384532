"""The default classifier, the choice of its examples, and the audit of its answers."""
