"""Conjugate gradients for many right-hand sides."""

from collections.abc import Callable

import numpy as np

from ssl_lib.basics.checks import Floats

MAX_STEPS = 1000


def conjugate_gradients(
    apply: Callable[[Floats], Floats], Y: Floats, diagonal: Floats, tolerance: float
) -> tuple[Floats, bool]:
    """Solve apply(F) = Y for a positive definite matrix with this diagonal; and whether it ended.

    The columns advance together, so that they share each pass over the matrix.
    """
    scale = abs(Y).max(axis=0)
    scale[scale == 0] = 1
    F, residual = np.zeros_like(Y), Y / scale
    direction = residual / diagonal
    energy = (residual * direction).sum(axis=0)
    for _ in range(MAX_STEPS):
        image = apply(direction)
        step = ratio(energy, (direction * image).sum(axis=0))
        F += step * direction
        residual -= step * image
        correction = residual / diagonal
        if (abs(correction).max(axis=0) <= tolerance * abs(F).max(axis=0)).all():
            return F * scale, True
        previous, energy = energy, (residual * correction).sum(axis=0)
        direction = correction + ratio(energy, previous) * direction
    return F * scale, False


def ratio(top: Floats | float, bottom: Floats) -> Floats:
    """top / bottom, and 0 where bottom is 0."""
    return np.divide(top, bottom, out=np.zeros_like(top * bottom), where=bottom > 0)
