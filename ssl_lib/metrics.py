"""The two papers' scores."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import entr


def prbep(truth: ArrayLike, scores: ArrayLike) -> float:
    """Precision-recall break-even point, in [0, 1].

    With R relevant documents, precision equals recall when the R highest scores are taken.
    Documents tied at that cut count by their expected value, so their order cannot matter.
    `truth` holds True and False, 1 and 0, or 1 and -1.
    """
    truth, scores = np.asarray(truth), np.asarray(scores, dtype=np.float64)
    if truth.ndim != 1 or truth.shape != scores.shape:
        raise ValueError(
            f"truth and scores must be vectors of one length, not {truth.shape} and {scores.shape}"
        )
    if np.isnan(scores).any():
        raise ValueError(f"scores has NaN in row {np.isnan(scores).argmax()}")
    relevant = truth == 1
    if not ((relevant | (truth == 0)).all() or (relevant | (truth == -1)).all()):
        raise ValueError("truth must hold True and False, 1 and 0, or 1 and -1")
    n_relevant = int(relevant.sum())
    if n_relevant == 0:
        raise ValueError("truth has no relevant document, so recall is undefined")
    cut = np.partition(scores, -n_relevant)[-n_relevant]
    above, tied = scores > cut, scores == cut
    hits = relevant[above].sum() + (n_relevant - above.sum()) * relevant[tied].mean()
    return float(hits / n_relevant)


def nmi(truth: ArrayLike, clusters: ArrayLike) -> float:
    """Normalised mutual information of two partitions: I(U; V) / sqrt(H(U) H(V)), in [0, 1].

    A partition with one group carries no information, and scores 0 against any other.
    It equals scikit-learn's `normalized_mutual_info_score` with `average_method="geometric"`.
    """
    truth, clusters = np.asarray(truth), np.asarray(clusters)
    if truth.ndim != 1 or truth.shape != clusters.shape or truth.size == 0:
        raise ValueError(
            "truth and clusters must be vectors of one length, not empty; "
            f"got {truth.shape} and {clusters.shape}"
        )
    # Paper B's protocol scores 140,000 small partitions. scikit-learn's checks would take longer
    # than all the rest of it.
    _, true_group = np.unique(truth, return_inverse=True)
    _, cluster = np.unique(clusters, return_inverse=True)
    if true_group.max() == 0 or cluster.max() == 0:
        return float(true_group.max() == cluster.max())
    _, joint_counts = np.unique(true_group * truth.size + cluster, return_counts=True)
    h_truth, h_clusters = _entropy(np.bincount(true_group)), _entropy(np.bincount(cluster))
    mutual_information = h_truth + h_clusters - _entropy(joint_counts)
    return float(np.clip(mutual_information / np.sqrt(h_truth * h_clusters), 0, 1))


def _entropy(counts: NDArray[np.intp]) -> float:
    return entr(counts / counts.sum()).sum()
