"""What a round of clustering tells the person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import Ints
from ssl_lib.clustering.constrained_clustering import ConstrainedClustering, most_typical
from ssl_lib.graph.document_graph import Graph
from ssl_lib.text.keywords import distinguishing_words
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.pairs import Link
from ssl_lib.your_texts.report import SHOWN, Section, excerpt


@dataclass(frozen=True)
class Cluster:
    name: str
    size: int
    words: str
    typical: list[int]


def describe(
    ids: Ints, names: dict[int, str], documents: Documents, graph: Graph
) -> dict[int, Cluster]:
    """The clusters that hold rows of the file, by id."""
    ids = ids[: documents.n_rows]
    numbers = np.unique(ids[ids > 0])
    groups = np.where(ids > 0, np.searchsorted(numbers, ids), -1)
    # Cut short, or a long text would count for every word, and take most of the time.
    words = distinguishing_words([text[:1000] for text in documents.texts[: len(ids)]], groups, 8)
    clusters = {}
    for number, own in zip(numbers.tolist(), words, strict=True):
        members = np.flatnonzero(ids == number)
        typical = most_typical(graph, members)[:3].tolist()
        clusters[number] = Cluster(names.get(number, ""), len(members), ", ".join(own), typical)
    return clusters


def progress(
    model: ConstrainedClustering, clusters: dict[int, Cluster], ids: Ints, answers: int, broken: int
) -> list[str]:
    named = sum(bool(cluster.name) for cluster in clusters.values())
    lines = [
        f"Clusters: {len(clusters)}, of which {named} have names. Answers about pairs: {answers}."
    ]
    if model.n_clusters is None:
        lines.append(
            f"The count {model.n_clusters_} is a proposal, and later rounds keep it. For coarser "
            f"clusters, set `n_clusters` to {model.coarser_n_clusters_}; for finer, to "
            f"{model.finer_n_clusters_}."
        )
    if broken:
        lines.append(f"Answers that were overruled, and that the report lists: {broken}.")
    if empty := (ids == 0).sum():
        lines.append(f"Rows with no cluster, as they have no telling word: {empty:,}.")
    return lines


def sections(
    documents: Documents,
    clusters: dict[int, Cluster],
    groups: Sequence[str],
    model: ConstrainedClustering,
    broken: Sequence[Link],
) -> list[Section]:
    texts = documents.texts
    placed = [d for d in documents.first.values() if groups[d] and d < documents.n_rows]
    unsure = sorted(placed, key=lambda d: model.confidence_[d])[:SHOWN]
    return [
        Section(
            "Clusters",
            "Each with the words that set it apart, and its most typical documents.",
            ["Id", "Name and words", "Typical documents", "Rows"],
            [
                (
                    n,
                    f"{c.name}\n{c.words}".strip(),
                    "\n".join(f"• {excerpt(texts[d], 140)}" for d in c.typical),
                    f"{c.size:,}",
                )
                for n, c in clusters.items()
            ],
            [cluster.size for cluster in clusters.values()],
        ),
        Section(
            "Least certain",
            "Confidence ranks the rows. It is not the chance of being right.",
            ["Id", "Cluster", "Confidence", "Text"],
            [
                (documents.ids[d], groups[d], f"{model.confidence_[d]:.2f}", excerpt(texts[d]))
                for d in unsure
            ],
        ),
        Section(
            "Answers that were overruled",
            "That happens only if you set `error_rate`, or give one name to two clusters.",
            ["Where", "Answer", "One text", "The other"],
            [(k.where, k.meaning, *(excerpt(texts[d]) for d in k.pair)) for k in broken],
        ),
    ]
