"""The names that a person gave. A name follows the texts on its row, wherever they now are."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ssl_lib._utils.validation import Ints
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.sheets.reading import Entry
from ssl_lib.your_texts.spelling import is_name, label_key


def cluster_of(entry: Entry, ids: Ints, documents: Documents) -> int:
    """The cluster that now holds most of a row's typical texts, or 0."""
    present = [documents.first[key] for key in entry.keys if key in documents.first]
    votes = Counter(int(ids[d]) for d in present if ids[d])
    return votes.most_common(1)[0][0] if votes else 0


def match_names(
    entries: Sequence[Entry], ids: Ints, documents: Documents
) -> tuple[dict[int, str], list[str]]:
    """The names by cluster id, and notes on those that found no cluster of their own."""
    named = [entry for entry in entries if is_name(entry.answer)]
    rows = [(cluster_of(entry, ids, documents), entry) for entry in named]
    # Of the rows that point to one cluster, the latest prevails, unless one showed that very id.
    chosen = {
        cluster: entry for cluster, entry in rows if cluster and entry.cluster != str(cluster)
    }
    chosen |= {
        cluster: entry for cluster, entry in rows if cluster and entry.cluster == str(cluster)
    }

    notes = []
    for cluster, entry in rows:
        if not cluster:
            notes.append(f"{entry.where}: the name {entry.answer!r} has no text left to go by.")
        elif label_key(chosen[cluster].answer) != label_key(entry.answer):
            notes.append(
                f"{entry.where}: the texts named {entry.answer!r} are now in cluster {cluster}, "
                f"{chosen[cluster].answer!r}."
            )

    names = {}
    first_spelling: dict[str, str] = {}
    for cluster, entry in chosen.items():
        names[cluster] = first_spelling.setdefault(label_key(entry.answer), entry.answer)
    return names, notes


def merge_by_name(ids: Ints, names: Mapping[int, str]) -> Ints:
    """Clusters of one name become one, with the lowest of their ids."""
    merged_id = np.arange(ids.max() + 1)
    for cluster, name in names.items():
        merged_id[cluster] = min(other for other in names if names[other] == name)
    return merged_id[ids]
