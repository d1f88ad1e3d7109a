"""spaCy's pipeline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cogspeech.features.text.parse import SPACY_MODEL, Token


class Passage(NamedTuple):
    text: str
    utterance: int
    is_sentence: bool


class Pipeline:
    def __init__(self) -> None:
        import spacy
        from thinc.api import NumpyOps, set_current_ops

        set_current_ops(NumpyOps(use_blis=False))
        folder = SPACY_MODEL.path() / "site-packages" / "en_core_web_md" / SPACY_MODEL.name
        self.nlp = spacy.load(folder, exclude=["ner", "senter"])

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.nlp.vocab.get_vector(word) for word in words], dtype=np.float32).reshape(-1, 300)

    def parse(self, passages: Sequence[Passage]) -> Iterator[list[list[Token]]]:
        docs = [self.nlp.make_doc(passage.text) for passage in passages]
        for doc, passage in zip(docs, passages, strict=True):
            if passage.is_sentence:
                for token in doc[1:]:
                    token.is_sent_start = False
        for doc, passage in zip(self.nlp.pipe(docs, batch_size=64), passages, strict=True):
            sentences = []
            for span in doc.sents:
                tokens = [
                    Token(
                        t.text,
                        t.lower_,
                        t.lemma_.lower(),
                        t.tag_,
                        t.pos_,
                        t.dep_,
                        any(map(str.isalpha, t.text)),
                        t.is_stop,
                        i,
                        passage.utterance,
                        None,
                        [],
                    )
                    for i, t in enumerate(span)
                ]
                for token, t in zip(tokens, span, strict=True):
                    if t.head.i != t.i:
                        token.head = tokens[t.head.i - span.start]
                        token.head.children.append(token)
                if any(token.is_word for token in tokens):
                    sentences.append(tokens)
            yield sentences


@cache
def load_pipeline() -> Pipeline:
    return Pipeline()
