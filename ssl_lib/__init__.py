"""Learning from very few labels on text. Only the names in `__all__` are promised to users."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ssl_lib.classification.active_learning import suggest_labels
from ssl_lib.classification.cross_validation import LabelledKFold
from ssl_lib.classification.example_selection import select_examples
from ssl_lib.clustering.active_learning import suggest_pairs
from ssl_lib.constraints import InfeasibleError
from ssl_lib.datasets.corpora import load_corpus
from ssl_lib.datasets.download import CorpusUnavailableError
from ssl_lib.datasets.reuters import load_reuters
from ssl_lib.datasets.sample import load_sample
from ssl_lib.graph.document_graph import build_graph
from ssl_lib.graph.neighbors import knn_graph
from ssl_lib.graph.similarity import blend_similarity, cosine_similarity
from ssl_lib.io.reading import read_texts
from ssl_lib.kernel_learning.k_medoids import k_medoids
from ssl_lib.kernel_learning.learn_kernel import learn_kernel
from ssl_lib.metrics import nmi, prbep
from ssl_lib.propagation.label_propagation import propagate, propagate_labelled
from ssl_lib.propagation.topic_rank import topic_rank
from ssl_lib.text.lda import fit_topics
from ssl_lib.text.tfidf import tfidf, tokenize

if TYPE_CHECKING:
    from ssl_lib.classification.graph_classifier import GraphClassifier
    from ssl_lib.clustering.constrained_clustering import ConstrainedClustering
    from ssl_lib.text.encoder import TextEncoder

__all__ = [
    "ConstrainedClustering",
    "CorpusUnavailableError",
    "GraphClassifier",
    "InfeasibleError",
    "LabelledKFold",
    "TextEncoder",
    "blend_similarity",
    "build_graph",
    "cosine_similarity",
    "fit_topics",
    "k_medoids",
    "knn_graph",
    "learn_kernel",
    "load_corpus",
    "load_reuters",
    "load_sample",
    "nmi",
    "prbep",
    "propagate",
    "propagate_labelled",
    "read_texts",
    "select_examples",
    "suggest_labels",
    "suggest_pairs",
    "tfidf",
    "tokenize",
    "topic_rank",
]


def __getattr__(name: str) -> Any:
    """The classes need scikit-learn, which is slow to import, so they load on first use."""
    modules = {
        "ConstrainedClustering": "clustering.constrained_clustering",
        "GraphClassifier": "classification.graph_classifier",
        "TextEncoder": "text.encoder",
    }
    if module := modules.get(name):
        return getattr(import_module(f"ssl_lib.{module}"), name)
    raise AttributeError(f"module 'ssl_lib' has no attribute {name!r}")
