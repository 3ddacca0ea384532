"""Near neighbours among many sparse rows, by an inverted index that is read only in part.

A term's *postings* are the documents that have it, the heaviest first. A query reads a fixed
number of postings, most of them for its own heaviest terms. The documents that have scored best
by then get their exact cosine.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, ratio
from ssl_lib._utils.sparse_product import compiled, unsigned
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Ints
from ssl_lib.graph.top_k import largest_of

READS = 16_000  # postings for a query
_BINS = 1000


class Postings:
    effort = 1  # times READS

    def __init__(self, X: sparse.csr_array) -> None:
        # Among equal weights only the first are read, and those must not be the file's first rows.
        shuffled = np.random.default_rng(0).permutation(X.shape[0]).astype(np.uint32)
        by_term = X[shuffled].T.tocsr()
        self.X, self.lengths = X, np.diff(by_term.indptr)
        # One sort of whole numbers orders every list: by term, then by weight, then by document.
        lightness = ((1 - abs(by_term.data)).clip(0, 1) * 1023).astype(np.uint64)
        term = np.arange(X.shape[1], dtype=np.uint64).repeat(self.lengths)
        shift = X.nnz.bit_length()
        keys = (term << 10 | lightness) << shift | np.arange(X.nnz, dtype=np.uint64)
        order = (np.sort(keys) & (1 << shift) - 1).view(np.int64)
        starts, documents, weights = unsigned(by_term)
        self.postings = starts, shuffled.take(documents.take(order)), weights.take(order)

    def search(self, n_neighbors: int, queries: Any = None) -> sparse.csr_array:
        X, n = self.X, self.X.shape[0]
        rows = X if queries is None else sparse.csr_array(queries, dtype=X.dtype)
        documents, kept = unsigned(X), min(2 * n_neighbors + 50, n)

        def block(some: slice) -> sparse.csr_array:
            Q = rows[some]
            found = np.zeros((Q.shape[0], kept), np.uint32)
            cosines = np.zeros(found.shape, X.dtype)
            scratch = np.zeros(n, X.dtype), np.zeros((n, 2), np.uint32), np.zeros(_BINS, np.int64)
            asked, reads = unsigned(Q), self._reads(Q, self.effort * max(READS, 20 * kept))
            _shortlist(*asked, reads, *self.postings, *scratch, found)
            found.sort()  # so that ties go to the earlier row
            _cosines(*asked, *documents, np.zeros(X.shape[1], X.dtype), found, cosines)
            if queries is None:
                cosines[found == np.arange(n)[some, None]] = 0
            return largest_of(cosines, found, n_neighbors, n)

        pieces = blocks(rows.shape[0], kept, 100_000)
        return sparse.vstack(in_threads(block, pieces, "Neighbours"), format="csr")

    def _reads(self, Q: sparse.csr_array, budget: int) -> Ints:
        """How many postings each term gets: a share by its weight⁴, and what short lists leave."""
        counts = np.diff(Q.indptr)
        starts, counts = Q.indptr[:-1][counts > 0], counts[counts > 0]
        reads = share = np.square(np.square(Q.data, dtype=np.float64))
        lengths = self.lengths.take(Q.indices).astype(np.float64)
        for _ in range(6):
            share = share * ratio(budget, np.add.reduceat(reads, starts)).repeat(counts)
            reads = np.minimum(share, lengths)
        return np.ceil(reads).astype(np.uint32)


@compiled
def _shortlist(
    starts: Any, terms: Any, weights: Any, reads: Any,
    first: Any, documents: Any, posted: Any,
    score: Any, hopeful: Any, bins: Any, found: Any,
) -> None:  # fmt: skip
    """Fill each row of `found` with its query's best documents so far, and pad it with n."""
    n, kept = len(score), found.shape[1]
    for query in range(len(found)):
        for a in range(starts[query], starts[query + 1]):
            weight, start = weights[a], first[terms[a]]
            for b in range(start, start + reads[a]):
                score[documents[b]] += weight * posted[b]
        # A histogram of the scores finds the cut without sorting them. Of the documents so far,
        # `above` reach the cut, which rises as they come in, so that most are passed over at once.
        count, cut, above, least = 0, 0, 0, 0.0
        for a in range(starts[query], starts[query + 1]):
            start = first[terms[a]]
            for b in range(start, start + reads[a]):
                document = documents[b]
                total, score[document] = score[document], 0
                if total > least:
                    level = max(int(min(total, 1) * (_BINS - 1)), cut)
                    hopeful[count, 0], hopeful[count, 1] = document, level
                    count, above, bins[level] = count + 1, above + 1, bins[level] + 1
                    while above - bins[cut] >= kept:
                        above, cut = above - bins[cut], cut + 1
                    least = (cut + 1) / (_BINS - 1) if above >= kept else 0.0
        place, room = 0, kept - (above - bins[cut])
        for a in range(count):
            level = hopeful[a, 1]
            if level > cut or (level == cut and room):
                found[query, place] = hopeful[a, 0]
                place, room = place + 1, room - (level == cut)
        for a in range(place, kept):
            found[query, a] = n
        for a in range(_BINS):
            bins[a] = 0


@compiled
def _cosines(
    starts: Any, terms: Any, weights: Any,
    their_starts: Any, their_terms: Any, their_weights: Any,
    spread: Any, found: Any, cosines: Any,
) -> None:  # fmt: skip
    """The product of each query with each row that it has found."""
    for query in range(len(found)):
        for a in range(starts[query], starts[query + 1]):
            spread[terms[a]] += weights[a]
        for place in range(found.shape[1]):
            document, total = found[query, place], cosines[query, place]
            if document < len(their_starts) - 1:
                for b in range(their_starts[document], their_starts[document + 1]):
                    total += their_weights[b] * spread[their_terms[b]]
            cosines[query, place] = total
        for a in range(starts[query], starts[query + 1]):
            spread[terms[a]] = 0
