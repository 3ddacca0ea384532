"""k-medoids."""

import numpy as np

from ssl_lib._utils.validation import Floats, Ints, check_count, check_graph


def k_medoids(distances: Floats, n_clusters: int, *, random_state: int = 0) -> Ints:
    """One run of the alternating algorithm from a random start: a cluster for each document.

    Each document joins its nearest medoid, the first on a tie. So documents at distance 0 are
    never parted, and there may be fewer clusters than were asked for.
    """
    import kmedoids

    distances = check_graph(np.asarray(distances), "distances")
    check_count(n_clusters, "n_clusters")
    if n_clusters > len(distances):
        raise ValueError(f"{len(distances)} documents cannot form {n_clusters} clusters")
    start = np.random.default_rng(random_state).choice(len(distances), n_clusters, replace=False)
    medoids = kmedoids.alternating(distances, start.astype(np.uintp)).medoids
    return distances[:, medoids].argmin(axis=1)
