"""spaCy's tagger, parser and lemmatiser, run so that they give the stock result in a fraction of the time.

Named entities are not found, and the networks run as `network` describes. The rules that set lemmas and universal tags
run once for each word form, not once for each token.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import chain, islice, pairwise
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from cogspeech.core.batches import batched
from cogspeech.features.text.packing import packed, unpacked
from cogspeech.features.text.parse import SPACY_MODEL, Passage, Token

if TYPE_CHECKING:
    from spacy.tokens import Doc

PIECE = 1_500  # tokens of one transcript that are multiplied at once; another size would round differently
BATCH = 4_000  # tokens that are parsed side by side
MEMO_SIZE = 200_000
# The model's few rules that look at two tokens all start with one of these words, or with an expletive "there".
PAIR_OPENERS = ("ai", "c'm", "gon", "got", "let", "y", "y'")
RULE_INPUTS = ["ORTH", "TAG", "DEP"]

Run = bytes  # the packed `RULE_INPUTS` of tokens that a rule may see together
Form = tuple[str, str, str, str, str, str, bool, bool]  # the fields of a Token that do not depend on its place


def model_folder() -> Path:
    """The model's folder: the installed package's if it has the right version, else our download."""
    return next(SPACY_MODEL.path().rglob("config.cfg")).parent


class Pipeline:
    """The loaded model, with what it has learned about word forms so far."""

    def __init__(self) -> None:
        import spacy
        from thinc.api import use_ops

        from cogspeech.features.text.network import Network

        # The list of all strings takes longer to load than the rest, and only the labels in it are needed.
        with use_ops("numpy"):
            self._nlp = spacy.load(model_folder(), exclude=["ner", "senter", "strings"])
        self._nlp.tokenizer.max_cache_size = MEMO_SIZE
        self._network = Network(self._nlp)
        self._rules = [self._nlp.get_pipe(name) for name in ("attribute_ruler", "lemmatizer")]
        self._strings = self._nlp.vocab.strings
        for label in chain.from_iterable(self._nlp.pipe_labels.values()):
            self._strings.add(label)
        known_lemmas = self._nlp.get_pipe("lemmatizer").lookups.get_table("lemma_index")
        for pos, lemmas in list(known_lemmas.items()):
            known_lemmas[pos] = frozenset(lemmas)
        self._openers = np.array(list(map(self._strings.add, PAIR_OPENERS)), np.uint64)[:, None]
        self._expletive = self._strings.add("expl")
        self._full_stop = np.array(list(map(self._strings.add, (".", ".", "punct"))), np.uint64).tobytes()
        self._forms: dict[Run, tuple[Form, ...]] = {}
        self._lock = Lock()

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        table = self._nlp.vocab.vectors
        row_of, strings = table.key2row.get, self._strings
        rows = np.array([row_of(strings[word], -1) for word in words], dtype=np.intp)
        found = table.data.take(rows, axis=0)
        found[rows < 0] = 0
        return found

    def parse(self, transcripts: Sequence[Sequence[Passage]]) -> list[list[list[Token]]]:
        """For each transcript, its sentences that hold a word."""
        parsed: list[list[list[Token]]] = [[] for _ in transcripts]
        owners = ((found, passage) for found, some in zip(parsed, transcripts, strict=True) for passage in some)
        with self._lock:
            pieces = (piece for some in transcripts for piece in batched(map(self._tokenize, some), len, PIECE))
            for batch in batched(pieces, lambda piece: sum(map(len, piece)), BATCH):
                self._network.annotate(batch)
                docs = list(chain.from_iterable(batch))
                for doc, forms in zip(docs, self._look_up(docs), strict=True):
                    sentences, passage = next(owners)
                    sentences += _sentences(passage, doc, forms)
        return parsed

    def _tokenize(self, passage: Passage) -> Doc:
        doc = self._nlp.make_doc(passage.text)
        if passage.is_sentence:
            starts = np.full(len(doc), -1)
            starts[0] = 1
            doc.from_array("SENT_START", starts.astype(np.uint64))
        return doc

    def _look_up(self, docs: list[Doc]) -> list[list[Form]]:
        """The form of every token, and perhaps of a full stop after the last."""
        if len(self._forms) > MEMO_SIZE:
            self._forms.clear()
        runs = list(map(self._runs, docs))
        if new := list(set(chain.from_iterable(runs)).difference(self._forms)):
            self._learn(new)
        return [list(chain.from_iterable(map(self._forms.__getitem__, own))) for own in runs]

    def _runs(self, doc: Doc) -> list[Run]:
        """A run is one token, or goes on past each opener. A full stop closes one that is open at the end."""
        runs = packed(doc, RULE_INPUTS)
        lowers, deps = doc.to_array(["LOWER", "DEP"]).T
        is_open = (lowers == self._openers).any(axis=0) | (deps == self._expletive)
        for place in np.flatnonzero(is_open)[::-1].tolist():
            runs[place] += runs.pop(place + 1) if place + 1 < len(runs) else self._full_stop
        return runs

    def _learn(self, runs: list[Run]) -> None:
        from spacy.tokens import Doc

        rows = unpacked(runs, RULE_INPUTS)
        doc = Doc(self._nlp.vocab, words=[self._strings[text] for text in rows[:, 0].tolist()])
        doc.from_array(RULE_INPUTS[1:], rows[:, 1:].copy())
        for rules in self._rules:
            doc = rules(doc)
        forms = (
            (t.text, t.lower_, t.lemma_.lower(), t.tag_, t.pos_, t.dep_, any(map(str.isalpha, t.text)), t.is_stop)
            for t in doc
        )
        for run in runs:
            self._forms[run] = tuple(islice(forms, len(run) // len(self._full_stop)))


@cache
def load_pipeline() -> Pipeline:
    return Pipeline()


def _sentences(passage: Passage, doc: Doc, forms: list[Form]) -> list[list[Token]]:
    offsets, is_start = doc.to_array(["HEAD", "SENT_START"]).view(np.int64).T.tolist()
    starts = [] if passage.is_sentence else [index for index, flag in enumerate(is_start) if index and flag == 1]
    sentences = []
    for start, end in pairwise([0, *starts, len(doc)]):
        tokens = [
            Token(text, lower, lemma, tag, pos, dep, is_word, is_stop, index, passage.utterance, None, [])
            for index, (text, lower, lemma, tag, pos, dep, is_word, is_stop) in enumerate(forms[start:end])
        ]
        if any(token.is_word for token in tokens):
            _link(tokens, offsets[start:end])
            sentences.append(tokens)
    return sentences


def _link(tokens: list[Token], offsets: list[int]) -> None:
    """Set heads and children. Told not to split, the parser may still leave several roots: the first takes the rest."""
    root = tokens[offsets.index(0)]
    for token, offset in zip(tokens, offsets, strict=True):
        if offset:
            token.head = tokens[token.index + offset]
        elif token is root:
            continue
        else:
            token.head, token.dep = root, "dep"
        token.head.children.append(token)
