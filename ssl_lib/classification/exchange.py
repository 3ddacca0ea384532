"""The exchange algorithm: from a labelled pool, the few examples that best rank the whole pool.

It is a local search, as in the design of experiments. Each place among the examples is offered in
turn to the other members of its class, and an exchange that helps is kept.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.kernel_ridge import RIDGE
from ssl_lib.classification.kernels import Features, Kernel

_CANDIDATES = 5000  # over all the classes
_JUDGES = 10_000  # the documents whose ranking is measured
_TRIALS = 800  # of the precision-recall break-even point (PRBEP), in a sweep
_SOFTNESS = 0.2  # of the break-even cut, in standard deviations of the scores


def exchange(
    kernel: Kernel, pool: Features, Y: Floats, counts: Ints, n_sweeps: int, rng: np.random.Generator
) -> Ints:
    """Up to counts[c] distinct rows of `pool` from each class c, in the order of the classes.

    The places are filled greedily, and then swept `n_sweeps` times or until nothing changes.
    """
    members = [rng.permutation(np.flatnonzero(column)) for column in Y.T]
    # A class needs spare candidates if the classes that overlap it may take some.
    needed = np.minimum((Y.T @ Y > 0) @ counts, 10 * counts)
    candidates = _some_of_each(members, np.maximum(_CANDIDATES // len(members), needed))
    judges = np.union1d(
        rng.permutation(len(Y))[:_JUDGES], _some_of_each(members, np.full(len(members), 10))
    )
    offered = pool[candidates]
    K, among = (kernel.between(offered, other) for other in (pool[judges], offered))
    search = _Search.of(K, among, Y[candidates], Y[judges])

    places: list[int] = []  # the class of each
    chosen: list[int] = []
    # The rarest class goes first, before the others have taken the documents that it shares.
    order = np.argsort(Y.sum(axis=0), kind="stable")
    for c in progress(np.repeat(order, counts[order]).tolist(), "Examples"):
        if best := search.shortlist(chosen, c, 1):
            places.append(c)
            chosen += best
    for _ in range(n_sweeps):
        before = list(chosen)
        for place, c in enumerate(progress(places, "Exchanges")):
            rest = chosen[:place] + chosen[place + 1 :]
            options = [chosen[place], *search.shortlist(rest, c, max(1, _TRIALS // len(places)))]
            chosen[place] = options[search.soft_prbep(rest, options).argmax()]
        if chosen == before:
            break
    return candidates[np.array(chosen, dtype=np.intp)[np.argsort(places, kind="stable")]]


def _some_of_each(members: list[Ints], counts: Ints) -> Ints:
    return np.unique(np.concatenate([rows[:n] for rows, n in zip(members, counts, strict=True)]))


@dataclass(frozen=True, eq=False)
class _Search:
    """What kernel ridge regression would do with one more example, without fitting it again."""

    K: Floats  # the kernel, candidates by judges
    among: Floats  # the kernel, candidates by candidates
    Y: Floats  # candidates by classes
    truth: Floats  # classes by judges
    gram: Floats  # K Kᵀ, with the rows of K centred
    moment: Floats  # those rows times each class's truth, centred and of length 1

    @classmethod
    def of(cls, K: Floats, among: Floats, Y: Floats, truth: Floats) -> Self:
        centred = K - K.mean(axis=1, keepdims=True)
        aims = truth - truth.mean(axis=0)
        aims = (aims / (np.linalg.norm(aims, axis=0) + 1e-12)).astype(K.dtype)
        by_class = truth.T.astype(K.dtype, order="C")
        return cls(K, among, Y, by_class, centred @ centred.T, centred @ aims)

    def _added(self, rest: list[int], options: Ints) -> tuple[Floats, Floats, Floats]:
        """The weights from `rest`; and for each option, how `rest` predicts it and its own weight.

        Adding option u changes the scores by (K[u] - T[:, u] @ K[rest]) times its weight.
        """
        across = self.among[rest][:, options]
        inverse = np.linalg.inv(self.among[rest][:, rest] + RIDGE * np.eye(len(rest)))
        A, T = inverse @ self.Y[rest], inverse @ across
        unexplained = self.among[options, options] + RIDGE - (T * across).sum(axis=0)
        return A, T, (self.Y[options] - across.T @ A) / unexplained[:, None]

    def shortlist(self, rest: list[int], c: int, length: int) -> list[int]:
        """The members of class c with which the scores would correlate best with the truth."""
        options = np.setdiff1d(np.flatnonzero(self.Y[:, c]), rest)
        A, T, weight = self._added(rest, options)
        G, across = self.gram[rest][:, rest], self.gram[rest][:, options]
        covariance = (A * self.moment[rest]).sum(axis=0)
        covariance = covariance + weight * (self.moment[options] - T.T @ self.moment[rest])
        novel = self.gram[options, options] + (T * (G @ T - 2 * across)).sum(axis=0)
        variance = (A * (G @ A)).sum(axis=0) + 2 * weight * ((across - G @ T).T @ A)
        variance = variance + weight**2 * novel[:, None]
        correlation = (covariance / np.sqrt(variance.clip(1e-9))).mean(axis=1)
        return options[np.argsort(-correlation.round(6), kind="stable")[:length]].tolist()

    def soft_prbep(self, rest: list[int], options: list[int]) -> Floats:
        """For each option, the macro PRBEP over the judges, with a soft cut."""
        A, T, weights = (M.astype(self.K.dtype) for M in self._added(rest, np.array(options)))
        base, changes = A.T @ self.K[rest], self.K[options] - T.T @ self.K[rest]
        sizes = np.count_nonzero(self.truth, axis=1).clip(1)
        values = []
        for weight, change in zip(weights, changes, strict=True):
            F = base + weight[:, None] * change
            cuts = np.array(
                [np.partition(f, -size)[-size] for f, size in zip(F, sizes, strict=True)]
            )
            above = np.tanh((F - cuts[:, None]) / (_SOFTNESS * F.std(axis=1, keepdims=True) + 1e-9))
            values.append((np.vecdot(self.truth, above) / sizes).mean())
        return np.round(values, 6)
