"""A token's attributes as one string of bytes, which is quicker to make and to look up than a tuple."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from spacy.tokens import Doc


def packed(doc: Doc, attributes: list[str]) -> list[bytes]:
    return doc.to_array(attributes).view(f"V{8 * len(attributes)}").ravel().tolist()


def unpacked(tokens: Iterable[bytes], attributes: list[str]) -> np.ndarray:
    """The attributes' hashes, as [token, attribute]."""
    return np.frombuffer(b"".join(tokens), np.uint64).reshape(-1, len(attributes))
