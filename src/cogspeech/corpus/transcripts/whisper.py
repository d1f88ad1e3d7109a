"""The JSON of Whisper, WhisperX and whisper.cpp, and words straight from a recogniser."""

import json
from collections.abc import Sequence
from typing import Any

from cogspeech.core.records import Transcript, TranscriptFile, Word
from cogspeech.corpus.transcripts.cues import Cue, assemble, text_cue, utterances_of, word_cue
from cogspeech.corpus.transcripts.language import named_language
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.speakers import folded

ORIGIN = "whisper"


def transcript_from_words(words: Sequence[tuple[Word, bool]], *, language: str, origin: str) -> Transcript:
    """Build a transcript from a recogniser's output.

    Parameters
    ----------
    words : sequence of (Word, bool)
        Each word with its punctuation, in order, and whether the participant said it.
    language : str
        ISO 639-3.
    origin : str
        The recogniser's name.
    """
    cues = _word_cues([(word, "PAR" if is_participant else "OTH") for word, is_participant in words])
    return Transcript(utterances_of(cues, {"PAR"}, language), language, False, origin)


def _word_cues(words: Sequence[tuple[Word, str]]) -> list[Cue]:
    """Whisper splits wake-up and 3.5 into pieces, and only the first piece starts with a space."""
    spaced = any(word.text.startswith(" ") for word, _ in words)
    groups: list[tuple[list[Word], str]] = []
    for word, speaker in words:
        first = word.text[:1]
        if (
            groups
            and groups[-1][1] == speaker
            and (first in "-'.,%" or (spaced and first.isascii() and first.isalnum()))
        ):
            groups[-1][0].append(word)
        else:
            groups.append(([word], speaker))
    cues = []
    for pieces, speaker in groups:
        start, end = pieces[0].start_s, pieces[-1].end_s
        times = (None, None) if start is None or end is None else (start, end)
        cues.append(word_cue(speaker, Word("".join(piece.text for piece in pieces), *times)))
    return cues


def read_whisper(source: Source, text: str) -> TranscriptFile:
    """Read a recogniser's JSON. A word without a speaker belongs to its segment's, or else to the one before."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        message = "The JSON is broken or cut off. Copy or export the file again."
        raise source.error("bad_json", message, getattr(error, "lineno", None)) from None
    try:
        if isinstance(document, list):
            document = {"segments": document}
        segments = document["segments"] if "segments" in document else document["transcription"]
        speaker = next((str(segment["speaker"]) for segment in segments if segment.get("speaker") is not None), "")
        cues: list[Cue] = []
        for segment in segments:
            speaker = _speaker(segment, speaker)
            if not _is_silence(segment):
                cues += _segment_cues(source, segment, speaker)
        language = document.get("language") or document.get("result", {}).get("language")
        language = named_language(language.lower()) if language else None
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
        message = "The JSON is not a Whisper transcript: it needs segments, each with a text and times in seconds."
        raise source.error("not_a_transcript", f"{message} Export it again, or leave the file out.") from None
    return assemble(source, cues, language=language, origin=ORIGIN)


def _speaker(item: dict[str, Any], default: str) -> str:
    return default if item.get("speaker") is None else str(item["speaker"])


def _is_silence(segment: dict[str, Any]) -> bool:
    """Whisper's own test for text that it made up over silence."""
    return (segment.get("no_speech_prob") or 0) > 0.6 and (segment.get("avg_logprob") or 0) < -1


def _times(source: Source, item: dict[str, Any]) -> tuple[float | None, float | None]:
    if "offsets" in item:
        return source.span(item["offsets"]["from"] / 1000, item["offsets"]["to"] / 1000, None)
    start, end = (None if item.get(name) is None else float(item[name]) for name in ("start", "end"))
    return source.span(start, end, None)


def _segment_cues(source: Source, segment: dict[str, Any], speaker: str) -> list[Cue]:
    start, end = _times(source, segment)
    words: list[tuple[Word, str]] = []
    for item in segment.get("words") or ():
        speaker_now = _speaker(item, words[-1][1] if words else speaker)
        words.append((Word(item["word"] if "word" in item else item["text"], *_times(source, item)), speaker_now))
    said = "".join(word.text for word, _ in words)
    if not words or folded(said) != folded(segment.get("text", said)):  # someone corrected the text, and not the words
        return [text_cue(speaker, segment["text"], start, end)]
    cues, reached = [], start
    for cue in _word_cues(words):  # an untimed numeral stays in its place, and takes no time
        cues.append(cue if cue.start_s is not None else cue._replace(start_s=reached, end_s=reached))
        reached = cues[-1].end_s
    if all(word.start_s is None for word, _ in words):
        return [cue._replace(start_s=start, end_s=end) for cue in cues]
    return cues
