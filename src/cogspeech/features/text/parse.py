"""The one parse of a transcript that all text families share."""

from __future__ import annotations

import gc
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cogspeech.core.process import OWN_PROCESS
from cogspeech.core.records import Transcript
from cogspeech.core.resources import Resource, from_conda_forge

if TYPE_CHECKING:
    from cogspeech.features.text.pipeline import Pipeline

REVISION = 1
VECTOR_WIDTH = 300
LONGEST_PASSAGE = 10_000  # characters; a longer turn is parsed in pieces, so that memory stays bounded
_OBJECTS_PER_COLLECTION = 100_000
_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"'})
_UP_TO_LAST_SENTENCE_END = re.compile(r""".*[.?!]["')]* """)
SPACY_MODEL = Resource(
    "en_core_web_md-3.8.0",
    from_conda_forge(
        "spacy-model-en_core_web_md ==3.8.0", "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"
    ),
    package="en_core_web_md",
)


@cache
def parse_version() -> tuple[int, str]:
    """For `Family.upstream`: the parse's revision and spaCy's minor version."""
    return REVISION, ".".join(version("spacy").split(".")[:2])


@dataclass(slots=True, eq=False, repr=False)
class Token:
    """A word or a punctuation mark. Tokens compare and hash by identity.

    Attributes
    ----------
    text, lower, lemma : str
        The lemma is lower-cased.
    tag, pos, dep : str
        The Penn tag, the universal tag and the relation to the head, which is ``ROOT`` for the root.
    is_word : bool
        It holds a letter.
    is_stop : bool
    index : int
        Its place in its sentence.
    utterance : int
        The place of its source in ``Transcript.utterances``.
    head : Token or None
        None for the root, of which a sentence has exactly one.
    children : list of Token
        In word order.
    """

    text: str
    lower: str
    lemma: str
    tag: str
    pos: str
    dep: str
    is_word: bool
    is_stop: bool
    index: int
    utterance: int
    head: Token | None
    children: list[Token]

    def __repr__(self) -> str:
        return f"{self.text}/{self.tag}/{self.dep}"


@dataclass(eq=False)
class Parse:
    """The participant's clean speech. `sentences` are those with a word: the utterances that features count."""

    sentences: list[list[Token]]

    @cached_property
    def words(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence if token.is_word]

    @cached_property
    def roots(self) -> list[Token]:
        """The root of each sentence."""
        return [token for sentence in self.sentences for token in sentence if token.head is None]

    def vectors(self, tokens: Sequence[Token]) -> np.ndarray:
        """The static vector of each token's lower-cased form; see `word_vectors`."""
        return word_vectors([token.lower for token in tokens])

    def discard(self) -> None:
        """Cut the links to heads, so that the tokens are freed at once and not by the garbage collector."""
        for sentence in self.sentences:
            for token in sentence:
                token.head = None


class Passage(NamedTuple):
    """Text that is parsed with no regard to its neighbours."""

    text: str
    utterance: int
    is_sentence: bool


def word_vectors(words: Sequence[str]) -> np.ndarray:
    """The model's static vectors: a float32 row of 300 for each word as it is spelt, zeros where there is none."""
    return _pipeline().vectors(words) if words else np.zeros((0, VECTOR_WIDTH), np.float32)


def parse_batch(transcripts: Sequence[Transcript]) -> list[Parse]:
    """Parse the participant's clean text. A coded utterance is one sentence; spaCy splits any other turn."""
    passages = [_passages(transcript) for transcript in transcripts]
    if not any(char.isalpha() for own in passages for passage in own for char in passage.text):
        return [Parse([]) for _ in transcripts]
    return [Parse(sentences) for sentences in _pipeline().parse(passages)]


@cache
def stop_words() -> set[str]:
    """spaCy's English stop words, which need no model."""
    with _quick_imports() if OWN_PROCESS in os.environ else nullcontext():
        from spacy.lang.en.stop_words import STOP_WORDS
    return STOP_WORDS


def prepare_process() -> None:
    """Load the model in a process that is all ours, such as a command or a worker. The values do not change."""
    from cogspeech.features.text.pipeline import load_pipeline

    if not load_pipeline.cache_info().currsize:
        with _quick_imports():
            load_pipeline()


@contextmanager
def _quick_imports() -> Iterator[None]:
    """Import spaCy without torch and its own command line, which take longer than loading the model.

    The garbage collector is also kept from walking through spaCy's objects and our tokens again and again. Both affect
    the whole process, so a notebook is spared them.
    """
    unused: dict[str, Any] = {"torch": None, "spacy.cli.info": SimpleNamespace(info=None)}
    hidden = {name: stand_in for name, stand_in in unused.items() if name not in sys.modules}
    sys.modules.update(hidden)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        gc.enable()
        for name in hidden:
            del sys.modules[name]


def _pipeline() -> Pipeline:
    from cogspeech.features.text.pipeline import load_pipeline

    if OWN_PROCESS in os.environ:
        prepare_process()
    return load_pipeline()


def _passages(transcript: Transcript) -> list[Passage]:
    return [
        Passage(text, position, transcript.coded)
        for position, utterance in enumerate(transcript.utterances)
        if utterance.is_participant
        for text in _pieces(utterance.text)
    ]


def _pieces(text: str) -> Iterator[str]:
    """The text with plain spaces and quotes, cut where it is too long: after a sentence, else after a word."""
    text = " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)).split())
    start = 0
    while len(text) - start > LONGEST_PASSAGE:
        limit = start + LONGEST_PASSAGE
        sentences = _UP_TO_LAST_SENTENCE_END.match(text, start, limit)
        end = sentences.end() if sentences else text.rfind(" ", start + 1, limit) + 1 or limit
        yield text[start:end].strip()
        start = end
    if rest := text[start:].strip():
        yield rest
