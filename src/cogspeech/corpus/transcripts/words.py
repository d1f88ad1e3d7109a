"""What all formats share about single words: fillers, and word times."""

from collections.abc import Sequence

from cogspeech.core.records import ENGLISH, Word
from cogspeech.corpus.codes import FILLERS
from cogspeech.corpus.transcripts.speakers import folded

# German "um" and Danish "er" are words.
_FILLERS_ELSEWHERE = frozenset({"uh", "uhm", "eh", "ehm", "hm", "hmm", "mm", "mmm", "äh", "ähm", "euh", "øh", "öh"})
_LOOKAHEAD = 8


def fillers_of(language: str) -> frozenset[str]:
    """The words that are fillers even when nothing marks them."""
    return FILLERS if language == ENGLISH else _FILLERS_ELSEWHERE


def with_times(spoken: Sequence[Word], timed: Sequence[Word]) -> tuple[Word, ...]:
    """Give words the times of their matches in a word tier, which may hold more words or fewer."""
    keys = [folded(word.text) for word in timed]
    words, position = [], 0
    for word in spoken:
        try:
            position = keys.index(folded(word.text), position, position + _LOOKAHEAD) + 1
        except ValueError:
            words.append(word)
        else:
            words.append(Word(word.text, timed[position - 1].start_s, timed[position - 1].end_s))
    return tuple(words)
