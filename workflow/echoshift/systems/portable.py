"""Arithmetic whose every bit is the same on any processor, so that a chaotic series is too.

BLAS, NumPy's FFT and the maths libraries choose their kernels by processor, and these round
differently. Sums and products in a fixed order do not, nor does decimal arithmetic.
"""

from decimal import Decimal, localcontext
from math import pi

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import cached

Array = NDArray[np.float64]
DIGITS = 80


@cached  # Without fastmath, nothing is fused or reordered.
def product(a: Array, b: Array) -> Array:
    """a @ b. It is fastest if the rows of b are contiguous."""
    result, grouped = np.zeros((a.shape[0], b.shape[1])), len(b) // 4 * 4
    for k in range(0, grouped, 4):
        for i in range(a.shape[0]):
            p, q, r, s = a[i, k], a[i, k + 1], a[i, k + 2], a[i, k + 3]
            for j in range(b.shape[1]):
                result[i, j] += (p * b[k, j] + q * b[k + 1, j]) + (
                    r * b[k + 2, j] + s * b[k + 3, j]
                )
    for k in range(grouped, len(b)):
        for i in range(a.shape[0]):
            p = a[i, k]
            for j in range(b.shape[1]):
                result[i, j] += p * b[k, j]
    return result


def matmul(*factors: Array) -> Array:
    """`product` of any number of matrices, in any layout."""
    result, *others = (np.array(each, np.float64, order="C") for each in factors)
    for other in others:
        result = product(result, other)
    return result


def unit_circle(points: int) -> tuple[Array, Array]:
    """The cosines and sines of 2π j / points, from the series of the exponential."""
    found = []
    with localcontext(prec=DIGITS):
        for j in range(points):
            angle, terms = 2 * Decimal(pi) * j / points, [Decimal(1)]
            for power in range(1, DIGITS):
                terms.append(terms[-1] * angle / power)
            found.append([float(sum(terms[i::4]) - sum(terms[i + 2 :: 4])) for i in (0, 1)])
    cosines, sines = np.transpose(found)
    return cosines, sines
