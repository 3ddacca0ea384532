"""From texts to vectors: tokens, tf-idf, topics, sentence embeddings and `TextEncoder`."""
