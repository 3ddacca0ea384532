"""Which cluster is which: its id from round to round, and the name that a person gave it."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ssl_lib._utils.validation import Ints
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.sheets import Entry
from ssl_lib.your_texts.spelling import SKIP, label_key

_OVERLAP = 0.25  # the documents that two clusters share, over their mean size


def lasting_ids(labels: Ints, before: Ints, last_id: int) -> Ints:
    """An id for each cluster: that of the old one which it continues, or one above `last_id`.

    `before` holds each document's old id, or 0.
    """
    both = (labels >= 0) & (before > 0)
    old, column = np.unique(before[both], return_inverse=True)
    shared = np.zeros((labels.max() + 1, len(old)))
    np.add.at(shared, (labels[both], column), 1)
    shared *= 2 * shared >= _OVERLAP * (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0))
    ids = np.zeros(len(shared), dtype=np.intp)
    for cluster, match in zip(*linear_sum_assignment(shared, maximize=True), strict=True):
        ids[cluster] = old[match] if shared[cluster, match] else 0
    ids[ids == 0] = last_id + 1 + np.arange((ids == 0).sum())
    return ids


def cluster_of(entry: Entry, ids: Ints, documents: Documents) -> int:
    """The cluster that now holds most of a row's typical texts, or 0."""
    found = Counter(int(ids[documents.first[k]]) for k in entry.keys if k in documents.first)
    del found[0]
    return found.most_common(1)[0][0] if found else 0


def names_of(
    entries: Sequence[Entry], ids: Ints, documents: Documents
) -> tuple[dict[int, str], list[str]]:
    """The names by cluster id, and notes on those that found no cluster of their own."""
    rows = [
        (cluster_of(e, ids, documents), e) for e in entries if label_key(e.answer) not in ("", SKIP)
    ]
    # Where several rows point to one cluster, its own row prevails, or else the latest.
    chosen = dict(sorted(rows, key=lambda row: row[1].cluster == str(row[0])))
    chosen.pop(0, None)
    notes = []
    for cluster, entry in rows:
        if not cluster:
            notes.append(f"{entry.where}: the name {entry.answer!r} has no text left to go by.")
        elif label_key(chosen[cluster].answer) != label_key(entry.answer):
            notes.append(
                f"{entry.where}: the texts named {entry.answer!r} are now in cluster {cluster}, "
                f"{chosen[cluster].answer!r}."
            )
    spelling = {label_key(entry.answer): entry.answer for entry in reversed(chosen.values())}
    return {cluster: spelling[label_key(entry.answer)] for cluster, entry in chosen.items()}, notes


def merged(ids: Ints, names: Mapping[int, str]) -> Ints:
    """Clusters of one name become one, with the lowest of their ids."""
    target = np.arange(ids.max() + 1)
    for cluster, name in names.items():
        target[cluster] = min(other for other in names if names[other] == name)
    return target[ids]
