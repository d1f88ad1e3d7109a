"""How varied a sample's vocabulary is, and how much its utterances repeat each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log, sqrt

import numpy as np

from cogspeech.features.stats import ratio

MTLD_THRESHOLD = 0.72


def brunet(words: int, types: int) -> float:
    return words ** (types**-0.165)


def honore(words: int, types: int, seen_once: int) -> float | None:
    return ratio(100 * log(words), 1 - seen_once / types)


def mattr(words: Sequence[str], windows: Sequence[int]) -> list[float | None]:
    """For each window size, the mean type-token ratio of all windows; None where the text is shorter."""
    last_seen: dict[str, int] = {}
    previous = []
    for position, word in enumerate(words):
        previous.append(last_seen.get(word, -1))
        last_seen[word] = position
    # A word adds a type to the windows that hold it and start after its previous use.
    positions, sizes = np.arange(len(words)), np.array(windows)[:, None]
    first_start = np.maximum(np.array(previous) + 1, positions - sizes + 1)
    last_start = np.minimum(positions, len(words) - sizes)
    types = np.maximum(last_start - first_start + 1, 0).sum(axis=1).tolist()
    return [ratio(total, size * max(len(words) - size + 1, 0)) for total, size in zip(types, windows, strict=True)]


def mtld(words: Sequence[str]) -> float | None:
    """McCarthy and Jarvis's measure of textual lexical diversity: the mean of a forward and a backward pass."""
    forward, backward = _factors(words), _factors(reversed(words))
    return (len(words) / forward + len(words) / backward) / 2 if forward and backward else None


def _factors(words: Iterable[str]) -> float:
    factors, length = 0, 0
    types: set[str] = set()
    for word in words:
        types.add(word)
        length += 1
        if len(types) / length <= MTLD_THRESHOLD:
            factors, length, types = factors + 1, 0, set()
    return factors + ((1 - len(types) / length) / (1 - MTLD_THRESHOLD) if length else 0)


def pair_cosines(bags: Iterable[Sequence[str]]) -> dict[float, int]:
    """How many unordered pairs of non-empty bags of words have each cosine similarity.

    Only distinct bags that share a word are compared, so long samples need no matrix of all pairs.
    """
    copies = Counter(tuple(sorted(bag)) for bag in bags if bag)
    cosines: dict[float, int] = defaultdict(int)
    holders: dict[str, list[int]] = defaultdict(list)  # the earlier bags that hold a word, once for each use
    earlier: list[tuple[int, int]] = []  # their squared lengths and numbers of copies
    for number, (bag, count) in enumerate(copies.items()):
        squared_length = sum(uses * uses for uses in Counter(bag).values()) if len(set(bag)) < len(bag) else len(bag)
        if sharing := [other for word in bag if word in holders for other in holders[word]]:
            for other, product in Counter(sharing).items():
                other_squared_length, other_count = earlier[other]
                cosines[product / sqrt(squared_length * other_squared_length)] += count * other_count
        cosines[1.0] += count * (count - 1) // 2
        earlier.append((squared_length, count))
        for word in bag:
            holders[word].append(number)
    cosines[0.0] = copies.total() * (copies.total() - 1) // 2 - sum(cosines.values())
    return {cosine: pairs for cosine, pairs in cosines.items() if pairs}
