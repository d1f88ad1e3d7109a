"""Arithmetic for features, where undefined is None and never 0."""

from __future__ import annotations

from collections.abc import Collection
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np

# A spread this small beside the mean is rounding error in values that are all equal.
_ROUNDING = 1e-12
_total = np.add.reduce  # on a short array, quicker than its `sum`


class Moments(NamedTuple):
    """The SD divides by n; skewness and excess kurtosis are the biased moment estimates."""

    mean: float | None
    sd: float | None
    skewness: float | None
    kurtosis: float | None

    def named(self, prefix: str) -> dict[str, float | None]:
        """The four values as ``<prefix>_mean``, ``<prefix>_sd``, ``<prefix>_skewness`` and ``<prefix>_kurtosis``."""
        return {f"{prefix}_{name}": value for name, value in zip(self._fields, self, strict=True)}


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    """The quotient, or None when either side is None or the denominator is 0."""
    return numerator / denominator if numerator is not None and denominator else None


def mean(values: Collection[float] | np.ndarray) -> float | None:
    """The mean, or None of no values."""
    return ratio(fsum(values), len(values))


def moments(values: Collection[float] | np.ndarray, *, shape: bool = True) -> Moments:
    """All four moments. Skewness and kurtosis are None for fewer than three values, equal ones, or without `shape`."""
    count = len(values)
    if not count:
        return Moments(None, None, None, None)
    array = np.asarray(values, dtype=np.float64)
    centre = float(_total(array)) / count
    deviations = array - centre
    squares = deviations * deviations
    variance = float(_total(squares)) / count
    if variance <= (_ROUNDING * centre) ** 2:
        return Moments(centre, 0.0, None, None)
    spread = sqrt(variance)
    if count < 3 or not shape:
        return Moments(centre, spread, None, None)
    scores = deviations / spread
    squares /= variance
    return Moments(centre, spread, float(_total(squares * scores)) / count, float(_total(squares**2)) / count - 3)
