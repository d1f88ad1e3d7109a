"""The neural part of spaCy's model: its encoder, tagger and parser.

spaCy multiplies with BLIS, which rounds all rows of a matrix alike but is slow on recent processors. numpy's BLAS is
several times as fast, but rounds a row by its place, which can tip a close decision. So the large products go to BLAS
one transcript at a time, and only work done by BLIS is batched across transcripts or remembered.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import NumpyOps

MEMO_SIZE = 100_000  # spellings

Spelling = tuple[int, ...]  # all that a token's embedding depends on: its text, its norm and whether a space follows


class _PiecewiseOps(NumpyOps):
    """Multiplies with BLAS, each run of rows between two `edges` on its own."""

    edges: Sequence[int] = ()

    def gemm(self, x: np.ndarray, y: np.ndarray, *, out: np.ndarray | None = None, trans2: bool) -> np.ndarray:
        y = y.T if trans2 else y
        out = np.empty((len(x), y.shape[1]), x.dtype) if out is None else out
        for start, end in pairwise(self.edges):
            np.matmul(x[start:end], y, out=out[start:end])
        return out


class Network:
    """Sets the tags, heads and relations of tokenised text. One thread may use it at a time."""

    def __init__(self, nlp: Language) -> None:
        self._vocab, self._tagger, self._parser = nlp.vocab, nlp.get_pipe("tagger"), nlp.get_pipe("parser")
        self._embedder, self._encoder = map(nlp.get_pipe("tok2vec").model.get_ref, ("embed", "encode"))
        self._embeddings: dict[Spelling, np.ndarray] = {}
        blas, self._piecewise = NumpyOps(use_blis=False), _PiecewiseOps()
        for layer in self._encoder.walk():
            layer.ops = blas
        for layer in self._parser.model.walk():
            if layer.name in ("linear", "precomputable_affine") and layer is not self._parser.model.get_ref("upper"):
                layer.ops = self._piecewise

    def annotate(self, pieces: Sequence[Sequence[Doc]]) -> None:
        """A piece holds passages of one transcript. Its result does not depend on the other pieces."""
        docs = list(chain.from_iterable(pieces))
        embedded = iter(self._embed(docs))
        for piece in pieces:
            for doc, tensor in zip(piece, self._encoder.predict([next(embedded) for _ in piece]), strict=True):
                doc.tensor = tensor
        self._piecewise.edges = [0, *accumulate(sum(map(len, piece)) for piece in pieces)]
        for component in (self._tagger, self._parser):
            component.set_annotations(docs, component.predict(docs))

    def _embed(self, docs: list[Doc]) -> list[np.ndarray]:
        known = self._embeddings
        if len(known) > MEMO_SIZE:
            known.clear()
        spellings = [list(map(tuple, doc.to_array(["ORTH", "NORM", "SPACY"]).tolist())) for doc in docs]
        if new := list(set(chain.from_iterable(spellings)).difference(known)):
            texts, norms, spaces = zip(*new, strict=True)
            doc = Doc(self._vocab, [self._vocab.strings[text] for text in texts], list(map(bool, spaces)))
            doc.from_array("NORM", np.array(norms, np.uint64))
            known.update(zip(new, self._embedder.predict([doc])[0], strict=True))
        return [np.array([known[spelling] for spelling in own]) for own in spellings]
