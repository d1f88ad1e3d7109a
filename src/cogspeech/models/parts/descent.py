"""Gradient descent for the small networks that need no torch."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

import numpy as np


class Adam:
    """Adam (Kingma and Ba 2015). `weights` and `gradients` are views of two flat arrays, so a step is a few calls.

    Parameters
    ----------
    initial : sequence of ndarray
    rate : float
    l1 : float
        The penalty on the size of each weight.
    """

    def __init__(self, initial: Sequence[np.ndarray], rate: float, l1: float = 0.0) -> None:
        self.rate, self.l1, self.steps = rate, l1, 0
        self._flat = np.concatenate([own.ravel() for own in initial], dtype=np.float32)
        self._gradient, self._mean, self._square, self._work = np.zeros((4, len(self._flat)), dtype=np.float32)
        spans = list(pairwise(np.cumsum([0, *(prod(own.shape) for own in initial)])))
        self.weights, self.gradients = (
            [flat[low:high].reshape(own.shape) for (low, high), own in zip(spans, initial, strict=True)]
            for flat in (self._flat, self._gradient)
        )

    def step(self) -> None:
        """Move the weights against `gradients`."""
        self.steps += 1
        gradient, work = self._gradient, self._work
        if self.l1:
            gradient += np.copysign(np.float32(self.l1), self._flat, out=work)
        gradient += 1e-15  # the moments of a dead unit would decay to subnormal numbers, which are very slow
        self._mean *= 0.9
        self._mean += gradient
        self._square *= 0.999
        self._square += np.square(gradient, out=work)
        # The moments are kept as sums; these factors make them unbiased means.
        root = (0.001 / (1 - 0.999**self.steps)) ** 0.5
        np.sqrt(self._square, out=work)
        work += 1e-7 / root
        np.divide(self._mean, work, out=work)
        work *= self.rate * 0.1 / (1 - 0.9**self.steps) / root
        self._flat -= work


def glorot(random: np.random.Generator, *shape: int) -> np.ndarray:
    """Initial weights of layers whose last two axes are their inputs and outputs."""
    limit = (6 / (shape[-2] + shape[-1])) ** 0.5
    return random.uniform(-limit, limit, shape)


def batches(random: np.random.Generator, count: int, size: int, epochs: int = 1) -> Iterator[np.ndarray]:
    """Row numbers in a new order for each epoch, in batches of nearly equal size that leave no row out."""
    for _ in range(epochs):
        yield from np.array_split(random.permutation(count), -(-count // size))
