"""Every format but CHAT is read as cues, and the same cues give the same transcript."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from cogspeech.core.records import MANUAL, Transcript, TranscriptFile, Utterance, Word
from cogspeech.corpus.transcripts.language import guess_language
from cogspeech.corpus.transcripts.prose import tokens_of, utterance_of
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.speakers import choose_participant, labelled
from cogspeech.corpus.transcripts.timeline import Span, turns_of
from cogspeech.corpus.transcripts.words import fillers_of

_UNBROKEN_S = 0.1  # a speaker who goes on within this time was overlapped, and did not give up the turn


class Cue(NamedTuple):
    """A line, subtitle, interval or word. Both times are given, or neither."""

    speaker: str  # as the file has it; empty if it has no labels
    tokens: Sequence[Word]  # with their punctuation
    start_s: float | None = None
    end_s: float | None = None


def text_cue(speaker: str, text: str, start_s: float | None = None, end_s: float | None = None) -> Cue:
    """A cue whose words have no times of their own."""
    return Cue(speaker, [Word(token) for token in tokens_of(text)], start_s, end_s)


def word_cue(speaker: str, word: Word) -> Cue:
    """A cue of one word, which has the cue's times."""
    return Cue(speaker, [word._replace(text=token) for token in tokens_of(word.text)], word.start_s, word.end_s)


def assemble(
    source: Source,
    cues: Sequence[Cue],
    *,
    language: str | None = None,
    origin: str = MANUAL,
    aliases: Mapping[str, tuple[str, ...]] | None = None,
    one_sided: bool = False,
) -> TranscriptFile:
    """Choose the participant and join cues into turns. `one_sided` files may leave out the other speaker."""
    if all(cue.start_s is not None for cue in cues):
        cues = sorted(cues, key=lambda cue: cue.start_s or 0)
    words: Counter[str] = Counter()
    for cue in cues:
        words[cue.speaker] += len(cue.tokens)
    speakers = [labelled(label, count, (aliases or {}).get(label, ())) for label, count in words.items()]
    own = choose_participant(source, speakers)
    if own == set(words) == {""}:
        source.notes.append("The file has no speaker labels, so all of it is taken as the participant's speech.")
    language = language or guess_language(" ".join(t.text for cue in cues if cue.speaker in own for t in cue.tokens))

    settings = source.settings.transcripts
    origins = {suffix.lstrip(".").lower(): name for suffix, name in settings.origins.items()}
    origin = origins.get(source.path.suffix[1:].lower(), origin)
    spans = [
        Span(cue.start_s, cue.end_s, cue.speaker in own, len(cue.tokens))
        for cue in cues
        if cue.tokens or cue.start_s is not None
    ]
    turns = turns_of(source, spans, settings.one_sided_gap_s if one_sided else inf)
    if one_sided and turns and len(turns) > 1:
        source.notes.append(
            f"The file holds one speaker, so gaps over {settings.one_sided_gap_s:g} s are left out of the sound."
        )
    return TranscriptFile(Transcript(utterances_of(cues, own, language), language, False, origin), turns)


@dataclass(slots=True)
class _Turn:
    speaker: str
    tokens: list[Word]
    start_s: float | None
    end_s: float | None


def utterances_of(cues: Sequence[Cue], own: set[str], language: str) -> tuple[Utterance, ...]:
    """One utterance for each turn. The participant is PAR; the others are OTH1, OTH2... as they first speak."""
    others = dict.fromkeys(cue.speaker for cue in cues if cue.speaker not in own)
    codes = dict.fromkeys(own, "PAR") | {label: f"OTH{number}" for number, label in enumerate(others, 1)}
    turns: list[_Turn] = []
    latest: dict[str, _Turn] = {}
    previous = None
    for cue in cues:
        if not cue.tokens:
            continue
        speaker = codes[cue.speaker]
        turn = latest.get(speaker)
        if turn is None or not (turn is previous or _unbroken(turn, cue)):
            turn = latest[speaker] = _Turn(speaker, [], None, None)
            turns.append(turn)
        turn.tokens += cue.tokens
        if cue.start_s is not None and cue.end_s is not None:
            turn.start_s = cue.start_s if turn.start_s is None else turn.start_s
            turn.end_s = max(turn.end_s or 0.0, cue.end_s)
        previous = turn
    fillers = fillers_of(language)
    return tuple(utterance_of(t.tokens, fillers, t.speaker, t.speaker == "PAR", t.start_s, t.end_s) for t in turns)


def _unbroken(turn: _Turn, cue: Cue) -> bool:
    return cue.start_s is not None and turn.end_s is not None and cue.start_s - turn.end_s <= _UNBROKEN_S
