"""Weighing kernels by how well each predicts an example from all the others."""

import numpy as np
from scipy.linalg import inv
from scipy.special import softmax

from ssl_lib._utils.validation import Floats
from ssl_lib.classification.kernels import Cosines, Features, Kernel

MAX_JUDGED = 1500  # examples; more would cost much, and seldom change the winner
INVERSE_TEMPERATURES = np.geomspace(1, 64, 13)  # each turns scores into logits


def graph_prior(n_classes: int, described: bool) -> float:
    """The graph kernel's prior weight, where each other kernel's is 1.

    Many classes are nearly always subjects, which the graph follows; two may be anything. Classes
    that come with descriptions are subjects more often still.
    """
    return float(max(1, n_classes / 2) ** (4 if described else 1))


def weigh_kernels(
    kernels: dict[str, Kernel], examples: Features, Y: Floats, ridge: Floats, prior: float
) -> dict[str, float]:
    """Bayes' rule: each kernel's prior times its leave-one-out likelihood, scaled to sum to 1."""
    evidence = np.log([prior if name == "graph" else 1 for name in kernels])
    if len(kernels) > 1 and len(Y) > 2 * MAX_JUDGED:
        # The graph helps most where labels are few, so a small part of them would flatter it.
        evidence[list(kernels).index("graph")] = -np.inf
    if len(kernels) > 1 and len(Y) > 2:
        some = np.sort(np.random.default_rng(0).permutation(len(Y))[:MAX_JUDGED])
        examples, Y, ridge = examples[some], Y[some], ridge[some]
        cosines = Cosines(examples, examples)
        for i, kernel in enumerate(kernels.values()):
            scores = leave_one_out(kernel.matrix(cosines), Y, ridge)
            evidence[i] += log_likelihood(scores, Y, 1 / ridge)
    weights = softmax(evidence)
    # A kernel of next to no weight would change no answer, and cost as much time as any.
    weights[weights < 1e-3] = 0
    return dict(zip(kernels, (weights / weights.sum()).tolist(), strict=True))


def leave_one_out(K: Floats, Y: Floats, ridge: Floats) -> Floats:
    """Each example's scores from kernel ridge regression on all the others, with no refitting.

        Y_i - (G Y)_i / G_ii,    where G = (K + diag(ridge))⁻¹.

    Rifkin and Lippert, Notes on Regularized Least Squares (2007).
    """
    G = inv(K + np.diag(ridge), assume_a="pos", check_finite=False)
    return Y - G @ Y / G.diagonal()[:, None]


def log_likelihood(scores: Floats, Y: Floats, weights: Floats) -> float:
    """The log-probability of the examples' classes under a softmax, at its best temperature.

    The only example of a class cannot be predicted from the others, so it is not judged. The
    more there are of those, the less the rest say about the whole task, so the less they count.
    """
    targets = Y * ((Y > 0).sum(axis=0) > 1)
    judged = targets.any(axis=1)
    if not judged.any():
        return 0
    targets = targets[judged] / targets[judged].sum(axis=1, keepdims=True)
    counts = weights[judged] / weights.mean()
    below_best = scores[judged] - scores[judged].max(axis=1, keepdims=True)
    own = (below_best * targets).sum(axis=1)
    best = max(
        counts @ (beta * own - np.log(np.exp(beta * below_best).sum(axis=1)))
        for beta in INVERSE_TEMPERATURES
    )
    return float(best * judged.mean())
