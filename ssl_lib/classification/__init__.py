"""The default classifier, `GraphClassifier`, and the choice of documents to label."""
