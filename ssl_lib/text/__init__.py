"""Corpora, tokens, tf-idf and topics."""
