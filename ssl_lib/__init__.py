"""Learning from very few labels on text. Only the names in `__all__` are promised to users."""

from ssl_lib.basics.metrics import nmi, prbep
from ssl_lib.clustering.kernel import learn_kernel
from ssl_lib.clustering.links import InfeasibleError
from ssl_lib.clustering.medoids import k_medoids
from ssl_lib.graph.neighbors import knn_graph
from ssl_lib.graph.similarity import blend_similarity, cosine_similarity
from ssl_lib.propagation.closed_form import propagate, propagate_labelled
from ssl_lib.selection.topic_rank import topic_rank
from ssl_lib.text.download import CorpusUnavailableError
from ssl_lib.text.reuters import load_reuters
from ssl_lib.text.sample import load_sample
from ssl_lib.text.tokens import tfidf, tokenize
from ssl_lib.text.topics import fit_topics

__all__ = [
    "CorpusUnavailableError",
    "InfeasibleError",
    "blend_similarity",
    "cosine_similarity",
    "fit_topics",
    "k_medoids",
    "knn_graph",
    "learn_kernel",
    "load_reuters",
    "load_sample",
    "nmi",
    "prbep",
    "propagate",
    "propagate_labelled",
    "tfidf",
    "tokenize",
    "topic_rank",
]
