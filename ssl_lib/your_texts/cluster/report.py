"""What a round of clustering tells the person."""

from ssl_lib.your_texts.cluster.clusters import Clustering
from ssl_lib.your_texts.cluster.links import Links
from ssl_lib.your_texts.documents import Documents, excerpt
from ssl_lib.your_texts.report import SHOWN, Section


def summary(clustering: Clustering, documents: Documents, links: Links) -> list[str]:
    model, clusters = clustering.model, clustering.clusters.values()
    n_named = len([cluster for cluster in clusters if cluster.name])
    lines = [
        f"Clusters: {len(clusters)}, of which {n_named} have names. "
        f"Answers about pairs: {len(links.answered)}."
    ]
    if model.n_clusters is None:
        lines.append(
            f"The count {model.n_clusters_} is a proposal, and later rounds keep it. For coarser "
            f"clusters, set `n_clusters` to {model.coarser_n_clusters_}; for finer, to "
            f"{model.finer_n_clusters_}."
        )
    if overruled := links.overruled(clustering.ids):
        lines.append(f"Answers that were overruled, and that the report lists: {len(overruled)}.")
    if n_empty := (clustering.ids[: documents.n_rows] == 0).sum():
        lines.append(f"Rows with no cluster, as they have no telling word: {n_empty:,}.")
    return lines


def map_groups(clustering: Clustering) -> list[str]:
    """The title of each document's cluster, or "" for none."""
    titles = {
        cluster_id: f"{cluster_id}: {cluster.name or excerpt(cluster.words, 30)}"
        for cluster_id, cluster in clustering.clusters.items()
    }
    return [titles.get(cluster_id, "") for cluster_id in clustering.ids.tolist()]


def report_sections(clustering: Clustering, documents: Documents, links: Links) -> list[Section]:
    return [
        _clusters(clustering, documents),
        _least_certain(clustering, documents),
        _overruled(clustering, documents, links),
    ]


def _clusters(clustering: Clustering, documents: Documents) -> Section:
    rows = []
    for cluster_id, cluster in clustering.clusters.items():
        title = f"{cluster.name}\n{cluster.words}".strip()
        typical = "\n".join(f"• {excerpt(documents.texts[d], 140)}" for d in cluster.typical)
        rows.append((cluster_id, title, typical, f"{cluster.size:,}"))
    return Section(
        "Clusters",
        "Each with the words that set it apart, and its most typical documents.",
        ["Id", "Name and words", "Typical documents", "Rows"],
        rows,
        bars=[cluster.size for cluster in clustering.clusters.values()],
    )


def _least_certain(clustering: Clustering, documents: Documents) -> Section:
    titles, confidence = map_groups(clustering), clustering.model.confidence_
    placed = [d for d in documents.first.values() if titles[d] and d < documents.n_rows]
    rows = [
        (documents.ids[d], titles[d], f"{confidence[d]:.2f}", excerpt(documents.texts[d]))
        for d in sorted(placed, key=lambda d: confidence[d])[:SHOWN]
    ]
    return Section(
        "Least certain",
        "Confidence ranks the rows. It is not the chance of being right.",
        ["Id", "Cluster", "Confidence", "Text"],
        rows,
    )


def _overruled(clustering: Clustering, documents: Documents, links: Links) -> Section:
    rows = [
        (link.where, link.meaning, *(excerpt(documents.texts[d]) for d in link.pair))
        for link in links.overruled(clustering.ids)
    ]
    return Section(
        "Answers that were overruled",
        "That happens only if you set `error_rate`, or give one name to two clusters.",
        ["Where", "Answer", "One text", "The other"],
        rows,
    )
