"""A round of clustering.

round.py      the steps, in order
links.py      the answers about pairs, as must-links and cannot-links
ids.py        ids that follow the clusters from round to round
names.py      the names that the person gave, and the merges that they cause
clusters.py   the result: each document's cluster, and each cluster's description
questions.py  what the next sheets ask
report.py     what the person is told
"""

from ssl_lib.your_texts.cluster.round import cluster_round

__all__ = ["cluster_round"]
