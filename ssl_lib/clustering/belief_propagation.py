"""Loopy belief propagation: what the links say of each variable's cluster.

Each factor carries two messages, one each way. If the sender has the belief q, and the factor errs
at the rate e, the message gives the probability of the answer for each cluster c of the receiver:

    m(c) = e + (1 - 2e) q(c)          for "same"
    m(c) = e + (1 - 2e) (1 - q(c))    for "different"

A variable's belief is the softmax of its own logits plus the log of every message that it gets.
That is the exact posterior if the factors form no cycle.
"""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ssl_lib._utils.validation import Floats
from ssl_lib.clustering.factor_graph import FactorGraph
from ssl_lib.clustering.stacks import stack_product

_STEP = 0.7  # how far a message moves toward its new value, so that cycles do not oscillate
_WIDEST = 20  # the range of a merged variable's logits: even a large one yields to a cannot-link


class BeliefPropagation:
    """The messages of several runs. They are kept, so each call resumes where the last stopped."""

    def __init__(self, links: FactorGraph, n_runs: int, n_clusters: int) -> None:
        factors = links.factors
        self.members = links.members
        self.merged = np.flatnonzero(links.sizes > 1)

        # Few variables have a factor, so only those take part. Senders and receivers index them.
        self.linked = np.unique(factors.pairs)
        left, right = np.searchsorted(self.linked, factors.pairs).T

        # First come all the messages from left to right, then those from right to left.
        self.sender = np.concatenate([left, right])
        receiver = np.concatenate([right, left])
        messages = np.arange(len(receiver))
        self.differ = np.tile(~factors.same, 2).astype(np.float32)
        self.error_rates = np.tile(factors.error_rates, 2).astype(np.float32)
        self.inbox = sparse.csr_array(
            (np.ones(len(messages), np.float32), (receiver, messages)),
            shape=(len(self.linked), len(messages)),
        )
        self.log_messages = np.zeros((n_runs, n_clusters, len(messages)), np.float32)
        self.received = stack_product(self.inbox, self.log_messages)  # summed by receiver

    def logits(self, field: Floats, sweeps: int = 2) -> Floats:
        """The variables' logits with the links, from `field`, the nodes' logits without them.

        Both have the shape (runs, clusters, variables or nodes).
        """
        logits = self._own_logits(field)
        own = logits.take(self.linked, axis=2)
        for _ in range(sweeps):
            self._sweep(own)
        logits[:, :, self.linked] = own + self.received
        return logits

    def _own_logits(self, field: Floats) -> Floats:
        """The sum over each variable's nodes, scaled down if its range is too wide."""
        logits = stack_product(self.members, field)
        merged = logits.take(self.merged, axis=2)
        width = np.ptp(merged, axis=1, keepdims=True)
        logits[:, :, self.merged] = merged * (_WIDEST / np.maximum(width, _WIDEST))
        return logits

    def _sweep(self, own: Floats) -> None:
        """Renew every message once."""
        senders = (own + self.received).take(self.sender, axis=2)
        # A sender leaves out what it heard from the receiver, who would else hear its own echo.
        # The message that goes the other way lies half the list away.
        senders -= np.roll(self.log_messages, len(self.sender) // 2, axis=2)
        belief = softmax(senders, axis=1)
        agreement = np.abs(self.differ - belief)  # q for "same", and 1 - q for "different"
        renewed = np.log(self.error_rates + (1 - 2 * self.error_rates) * agreement)
        self.log_messages += _STEP * (renewed - self.log_messages)
        self.received = stack_product(self.inbox, self.log_messages)
