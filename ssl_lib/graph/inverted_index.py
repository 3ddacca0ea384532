"""Near neighbours among many sparse rows, by an impact-ordered inverted index.

A term's *postings* are the documents that have it, here with the heaviest first. For each query:

1. Share a fixed budget of postings among its terms, and give most to the heaviest.
2. Read so many postings of each term, and add up each document's partial score.
3. Shortlist the documents with the best partial scores.
4. Compute their exact cosines, and keep the largest.

So a query's work does not grow with the corpus, and the only error is a missed neighbour. This is
inexact top-K retrieval by impact ordering with early termination, as in the JASS search engine of
Trotman and Lin.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.linalg import blocks, ratio
from ssl_lib._utils.sparse_product import Rows, Unsigned, compiled, rows_of
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.top_k import largest_of

READS = 16_000  # postings for a query, at an effort of 1
_WEIGHT_BITS = 10  # the precision to which postings are ordered
_BINS = 1000  # of the histogram of partial scores


@dataclass(frozen=True, eq=False)
class InvertedIndex:
    """Row t of `postings` holds term t's documents and their weights, the heaviest first."""

    X: sparse.csr_array
    postings: Rows
    effort: int = 1

    @classmethod
    def build(cls, X: sparse.csr_array) -> Self:
        # Among equal weights only the first are read, and those must not be the file's first rows.
        shuffled = np.random.default_rng(0).permutation(X.shape[0]).astype(np.uint32)
        by_term = rows_of(X[shuffled].T.tocsr())
        order = _heaviest_first(by_term)
        documents = shuffled.take(by_term.columns.take(order))
        return cls(X, Rows(by_term.starts, documents, by_term.values.take(order)))

    def search(self, n_neighbors: int, queries: sparse.csr_array | None = None) -> sparse.csr_array:
        n, documents = self.X.shape[0], rows_of(self.X)
        rows = self.X if queries is None else sparse.csr_array(queries, dtype=self.X.dtype)
        length = min(2 * n_neighbors + 50, n)  # of a shortlist

        def search_block(some: slice) -> sparse.csr_array:
            block = rows[some]
            shortlists = self._shortlists(block, length)
            cosines = np.zeros(shortlists.shape, self.X.dtype)
            dense_query = np.zeros(self.X.shape[1], self.X.dtype)
            _fill_cosines(rows_of(block), documents, shortlists, dense_query, cosines)
            if queries is None:
                cosines[shortlists == np.arange(n)[some, None]] = 0  # a row's cosine with itself
            return largest_of(cosines, shortlists, n_neighbors, n)

        pieces = blocks(rows.shape[0], length, 100_000)
        return sparse.vstack(in_threads(search_block, pieces, "Neighbours"), format="csr")

    def _shortlists(self, queries: sparse.csr_array, length: int) -> Unsigned:
        """A row of documents for each query, in order. The number n pads a row that is not full."""
        n = self.X.shape[0]
        reads = self._share_out(queries, budget=self.effort * max(READS, 20 * length))
        shortlists = np.full((queries.shape[0], length), n, np.uint32)
        scratch = _Scratch(
            scores=np.zeros(n, self.X.dtype),
            candidates=np.zeros(n, np.uint32),
            candidate_bins=np.zeros(n, np.uint32),
            histogram=np.zeros(_BINS, np.int64),
        )
        _fill_shortlists(rows_of(queries), reads, self.postings, scratch, shortlists)
        shortlists.sort()  # so that ties go to the earlier row
        return shortlists

    def _share_out(self, queries: sparse.csr_array, budget: int) -> Unsigned:
        """How many postings to read for each stored entry of the queries.

        A term's share is in proportion to its weight⁴, so that the few heavy terms, which decide a
        cosine, get most. A rare term has fewer postings than its share, so the shares are scaled up
        a few times, to hand on what is left over.
        """
        n_terms = np.diff(queries.indptr)
        starts, n_terms = queries.indptr[:-1][n_terms > 0], n_terms[n_terms > 0]
        available = np.diff(self.postings.starts).take(queries.indices).astype(np.float64)
        shares = np.square(np.square(queries.data, dtype=np.float64))
        reads = shares
        for _ in range(6):
            spent = np.add.reduceat(reads, starts)  # by each query
            shares = shares * ratio(budget, spent).repeat(n_terms)
            reads = np.minimum(shares, available)
        return np.ceil(reads).astype(np.uint32)


def _heaviest_first(by_term: Rows) -> Ints:
    """The order of the entries by term, then by falling weight, then by their present place.

    The three keys are packed into one integer, as one sort is many times quicker than `lexsort`.
    """
    n_entries, lengths = len(by_term.values), np.diff(by_term.starts)
    term = np.arange(len(lengths), dtype=np.uint64).repeat(lengths)
    lightness = (1 - abs(by_term.values)).clip(0, 1) * (2**_WEIGHT_BITS - 1)
    place_bits = n_entries.bit_length()
    keys = (term << _WEIGHT_BITS) | lightness.astype(np.uint64)
    keys = (keys << place_bits) | np.arange(n_entries, dtype=np.uint64)
    keys.sort()
    return (keys & (2**place_bits - 1)).view(np.intp)


class _Scratch(NamedTuple):
    """One thread's working arrays. Between queries, `scores` and `histogram` are all 0."""

    scores: Floats  # each document's partial score
    candidates: Unsigned  # the documents that were among the best when they were met
    candidate_bins: Unsigned  # each candidate's bin in the histogram
    histogram: NDArray[np.int64]  # how many candidates have a score in each bin


@compiled
def _fill_shortlists(
    queries: Rows, reads: Unsigned, postings: Rows, scratch: _Scratch, shortlists: Unsigned
) -> None:
    """Steps 2 and 3, for each query."""
    for query in range(len(shortlists)):
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            weight = queries.values[entry]
            start = postings.starts[queries.columns[entry]]
            for posting in range(start, start + reads[entry]):
                scratch.scores[postings.columns[posting]] += weight * postings.values[posting]
        _select_best(queries, query, reads, postings, scratch, shortlists[query])


@compiled
def _select_best(
    queries: Rows,
    query: int,
    reads: Unsigned,
    postings: Rows,
    scratch: _Scratch,
    shortlist: Unsigned,
) -> None:
    """Go through the same postings again, to shortlist the best scores and to clear them all.

    A histogram takes the place of a sort. `cut` is the lowest bin that the shortlist needs. It
    rises as better documents come in, so that most are passed over after one comparison.
    """
    scores, candidates, candidate_bins, histogram = scratch
    n_candidates = 0
    cut = 0
    n_above = 0  # candidates in the bins above the cut
    to_beat = 0.0
    for entry in range(queries.starts[query], queries.starts[query + 1]):
        start = postings.starts[queries.columns[entry]]
        for posting in range(start, start + reads[entry]):
            document = postings.columns[posting]
            score = scores[document]
            scores[document] = 0  # which also keeps it from being met twice
            if score <= to_beat:
                continue
            its_bin = max(int(min(score, 1) * (_BINS - 1)), cut)
            candidates[n_candidates] = document
            candidate_bins[n_candidates] = its_bin
            n_candidates += 1
            histogram[its_bin] += 1
            if its_bin > cut:
                n_above += 1
            while n_above >= len(shortlist):
                cut += 1
                n_above -= histogram[cut]
            if n_above + histogram[cut] >= len(shortlist):
                to_beat = (cut + 1) / (_BINS - 1)  # the top of the cut's bin
    _take_candidates(scratch, n_candidates, cut, len(shortlist) - n_above, shortlist)


@compiled
def _take_candidates(
    scratch: _Scratch, n_candidates: int, cut: int, room_at_cut: int, shortlist: Unsigned
) -> None:
    """Shortlist every candidate above the cut's bin, and the first few in it."""
    place = 0
    for candidate in range(n_candidates):
        its_bin = scratch.candidate_bins[candidate]
        scratch.histogram[its_bin] = 0
        if its_bin < cut or (its_bin == cut and room_at_cut == 0):
            continue
        if its_bin == cut:
            room_at_cut -= 1
        shortlist[place] = scratch.candidates[candidate]
        place += 1


@compiled
def _fill_cosines(
    queries: Rows, documents: Rows, shortlists: Unsigned, dense_query: Floats, cosines: Floats
) -> None:
    """Step 4: the product of each query with each row on its shortlist. `cosines` starts at 0."""
    padding = len(documents.starts) - 1
    for query in range(len(shortlists)):
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            dense_query[queries.columns[entry]] += queries.values[entry]
        for place in range(shortlists.shape[1]):
            document = shortlists[query, place]
            if document == padding:
                break
            total = cosines[query, place]  # a zero of the rows' own precision
            for entry in range(documents.starts[document], documents.starts[document + 1]):
                total += documents.values[entry] * dense_query[documents.columns[entry]]
            cosines[query, place] = total
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            dense_query[queries.columns[entry]] = 0
