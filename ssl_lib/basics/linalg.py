"""Divisions that leave a zero as it is."""

import numpy as np

from ssl_lib.basics.checks import Floats, Matrix


def ratio(top: Floats | float, bottom: Floats) -> Floats:
    """top / bottom, and 0 where bottom is 0."""
    return np.divide(top, bottom, out=np.zeros_like(top * bottom), where=bottom > 0)


def unit_length(X: Matrix) -> Matrix:
    """X with each row scaled to length 1. A row of zeros stays so."""
    from sklearn.preprocessing import normalize

    return normalize(X)
