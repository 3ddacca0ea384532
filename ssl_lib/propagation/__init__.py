"""Paper A, by Eriguchi and Kobayashi: TopicRank (eq. 3) and label propagation (eq. 4 to 6)."""
