"""Kernel ridge regression, with Nyström's approximation when there are many examples."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from ssl_lib._utils.linalg import blocks, product, squares
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.kernels import Features, Kernel

RIDGE = 0.3  # added to an example's kernel with itself, since its label may mislead
LEAST_RIDGE = 1e-3  # below it, a kernel in single precision may not be positive definite
MAX_EXACT = 4000  # examples
LANDMARKS = 2000
_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """score(i, class) = the sum over examples j of k(i, j) * A[j, class].

    For the kernel's cubes, the sum runs over the examples `landmarks`, with the weights `B`. Up to
    MAX_EXACT examples, those are all of them, and B is A.
    """

    kernel: Kernel
    examples: Features
    Y: Floats
    A: Floats
    landmarks: Ints
    B: Floats

    def scores(self, documents: Features) -> Floats:
        scores = self._cubes(documents) + self.kernel.constant * self.A.sum(axis=0)
        # A plain cosine needs no sum for each document: the examples add up to a vector a class.
        for name, weight in self.kernel.linear.items():
            class_vectors = getattr(self.examples, name).T @ (weight * self.A).astype(np.float32)
            scores += product(getattr(documents, name), class_vectors)
        return scores

    def _cubes(self, documents: Features) -> Floats:
        cubes, landmarks = self.kernel.only_cubes(), self.examples[self.landmarks]

        def block(some: slice) -> Floats:
            return cubes.between(documents[some], landmarks) @ self.B

        pieces = blocks(len(documents), len(landmarks), 1_000_000)
        return np.vstack(in_threads(block, pieces, "Scores"))


def fit_kernel_ridge(kernel: Kernel, examples: Features, Y: Floats, ridge: Floats) -> KernelRidge:
    """Solve (K + diag(ridge)) A = Y."""
    if len(Y) > MAX_EXACT:
        return _fit_nystroem(kernel, examples, Y, ridge)
    K = kernel.between(examples, examples)
    A = linalg.cho_solve(linalg.cho_factor(K + np.diag(ridge), overwrite_a=True), Y)
    return KernelRidge(kernel, examples, Y, A, np.arange(len(Y)), A)


def _fit_nystroem(kernel: Kernel, examples: Features, Y: Floats, ridge: Floats) -> KernelRidge:
    """The cubes' matrix C is replaced by C[:, m] C[m, m]⁻¹ C[m, :], for the landmarks m.

    Williams and Seeger, Using the Nyström method to speed up kernel machines (2001). The other
    terms stay exact, so a word that only one example has still counts.
    """
    # Fewer landmarks for very many examples, since several arrays have an entry for each pair.
    landmarks = _from_each_class_in_turn(Y, min(LANDMARKS, 100_000_000 // len(Y)))
    across = kernel.only_cubes().between(examples, examples[landmarks])
    among = across[landmarks] + 1e-3 * np.eye(len(landmarks))
    whiten = linalg.inv(linalg.cholesky(among)).astype(np.float32)
    N = across @ whiten
    factors = [weight**0.5 * getattr(examples, name) for name, weight in kernel.linear.items()]
    factors.append(np.full((len(Y), 1), kernel.constant**0.5, np.float32))
    D = np.hstack([N, *(factor for factor in factors if not sparse.issparse(factor))])
    S = [factor for factor in factors if sparse.issparse(factor)]
    A = _conjugate_gradients(D, S, ridge, Y)
    return KernelRidge(kernel, examples, Y, A, landmarks, whiten @ (N.T @ A))


def _conjugate_gradients(D: Floats, S: list[sparse.csr_array], ridge: Floats, Y: Floats) -> Floats:
    """Solve (D Dᵀ + the sum of s sᵀ over S + diag(ridge)) A = Y, for a dense D and sparse S.

    The preconditioner keeps only the diagonal of each s sᵀ, and is inverted by Woodbury's identity.
    """
    D = D.astype(np.float64)
    diagonal = (ridge + sum(map(squares, S)))[:, None]
    scaled = D / np.sqrt(diagonal)
    core = linalg.cho_factor(np.eye(D.shape[1]) + scaled.T @ scaled)

    def multiply(flat: Floats) -> Floats:
        A = flat.reshape(Y.shape)
        return (D @ (D.T @ A) + sum(s @ (s.T @ A) for s in S) + ridge[:, None] * A).ravel()

    def precondition(flat: Floats) -> Floats:
        R = flat.reshape(Y.shape) / diagonal
        return (R - D @ linalg.cho_solve(core, D.T @ R) / diagonal).ravel()

    system, M = (LinearOperator((Y.size, Y.size), f, dtype=float) for f in (multiply, precondition))
    A, unfinished = cg(system, Y.ravel(), rtol=_TOLERANCE, maxiter=2000, M=M)
    if unfinished:
        raise RuntimeError("Kernel ridge regression did not converge. Try a larger ridge")
    return A.reshape(Y.shape)


def _from_each_class_in_turn(Y: Floats, count: int) -> Ints:
    """So many rows, taken so that a rare class keeps all of its own."""
    shuffled = np.random.default_rng(0).permutation(len(Y))
    member = (Y > 0)[shuffled]
    turn = np.where(member, member.cumsum(axis=0), len(Y)).min(axis=1)
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:count]])
