"""Checks of the arguments that `ConstrainedClustering` and `suggest_pairs` share."""

from numbers import Real
from typing import Any

import numpy as np

from ssl_lib._utils.validation import Ints, check_count
from ssl_lib.constraints import InfeasibleError, read_links, refuse_contradiction
from ssl_lib.graph.document_graph import Graph

MAX_CLUSTERS = 1000


def check_number(value: float, name: str, *, most: float) -> None:
    """Refuse anything but a number from 0 to `most`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= most:
        raise ValueError(f"{name} must be a number from 0 to {most}, not {value!r}")


def check_n_clusters(n_clusters: int | None, n_rows: int) -> None:
    """Refuse a count that no links and no vectors could make possible."""
    if n_clusters is None:
        return
    check_count(n_clusters, "n_clusters")
    if n_clusters > n_rows:
        raise ValueError(
            f"{n_rows} documents cannot form {n_clusters} clusters (n_samples={n_rows})"
        )
    if n_clusters > MAX_CLUSTERS:
        raise ValueError(f"n_clusters is {n_clusters:,}; the limit is {MAX_CLUSTERS:,}")


def checked_links(
    must_link: Any, cannot_link: Any, n_rows: int, error_rate: float
) -> tuple[Ints, Ints]:
    """The links as arrays. They may contradict each other only if some may be wrong."""
    if not isinstance(error_rate, Real) or not 0 <= error_rate < 0.5:
        raise ValueError(f"error_rate must be at least 0 and below 0.5, not {error_rate!r}")
    must, cannot = read_links(must_link, cannot_link, n_rows)
    if error_rate == 0:
        try:
            refuse_contradiction(must, cannot, n_rows)
        except InfeasibleError as error:
            message = f"{error}. If some answers may be wrong, set error_rate=0.1"
            raise InfeasibleError(message, error.documents) from None
    return must, cannot


def checked_start(start: Any, graph: Graph, n_clusters: int) -> Ints | None:
    """An earlier clustering of the rows, as clusters of the nodes numbered from 0, or -1."""
    if start is None:
        return None
    start = np.asarray(start)
    if start.shape != graph.node.shape or start.dtype.kind not in "iu":
        raise ValueError("start must hold a cluster's number, or -1, for each row of X")
    numbers = np.unique(start[start >= 0])
    if len(numbers) != n_clusters:
        raise ValueError(f"start has {len(numbers)} clusters, and {n_clusters} are wanted")
    renumbered = np.where(start >= 0, np.searchsorted(numbers, start), -1)
    return renumbered[graph.first_rows]
