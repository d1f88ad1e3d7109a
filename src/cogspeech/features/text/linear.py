"""A linear classifier over combinations of categorical attributes, which runs on numpy alone."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache, cached_property, lru_cache
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import numpy as np

from cogspeech.core.files import shipped


@lru_cache(maxsize=1 << 16)
def _code(value: Hashable) -> int:
    """A hash that is the same in every process."""
    return int.from_bytes(blake2b(str(value).encode(errors="replace"), digest_size=8).digest(), "little")


class Templates:
    """Turns items into feature keys: one for each attribute, and one for each listed combination.

    Parameters
    ----------
    attributes : sequence of str
        The names of an item's values, in order.
    combinations : str
        Groups of those names, such as ``"word+tag tag+dep"``.
    """

    def __init__(self, attributes: Sequence[str], combinations: str) -> None:
        self.attributes = attributes
        self.names = [*attributes, *combinations.split()]

    @cached_property
    def _multipliers(self) -> np.ndarray:
        multipliers = np.zeros((len(self.attributes), len(self.names)), dtype=np.uint64)
        for column, name in enumerate(self.names):
            for attribute in name.split("+"):
                multipliers[self.attributes.index(attribute), column] = _code(f"{name} {attribute}") | 1
        return multipliers

    def keys(self, items: Sequence[Sequence[Hashable]]) -> np.ndarray:
        """A row of 64-bit keys for each item."""
        codes = np.fromiter(map(_code, chain.from_iterable(items)), dtype=np.uint64)
        return codes.reshape(len(items), len(self.attributes)) @ self._multipliers


class LinearModel(NamedTuple):
    """A row of weights for each known key, and a column for each class."""

    keys: np.ndarray  # sorted
    weights: np.ndarray
    bias: np.ndarray

    def scores(self, keys: np.ndarray) -> np.ndarray:
        """The score of each item for each class. A key that was not seen in training adds nothing."""
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        known = self.keys[rows] == keys
        return (self.weights[rows] * known[..., None]).sum(axis=1) + self.bias


@cache
def load_linear(name: str) -> LinearModel:
    """A model in the package's data folder."""
    with np.load(shipped("data", name)) as file:
        return LinearModel(file["keys"], file["weights"].astype(np.float32), file["bias"])
