"""Transcript readers. A new format is one file and one line in `FORMATS`."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cogspeech.core.records import TranscriptFile
from cogspeech.core.settings import Settings
from cogspeech.corpus.transcripts import chat, elan, plain, subtitles, textgrid, whisper
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.whisper import transcript_from_words

__all__ = ["SUFFIXES", "read_transcript", "transcript_from_words"]


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Source, str], TranscriptFile]
    signature: re.Pattern[str] | None = None  # how such a file starts, whatever an editor has renamed it to


FORMATS = (
    Format((".cha",), chat.read_chat, chat.SIGNATURE),
    Format((".txt", ".lab"), plain.read_plain),
    Format((".textgrid",), textgrid.read_textgrid, textgrid.SIGNATURE),
    Format((".eaf",), elan.read_elan, re.compile(r"\s*<(?:\?xml|ANNOTATION_DOCUMENT)")),
    Format((".srt", ".vtt"), subtitles.read_subtitles, subtitles.SIGNATURE),
    Format((".json",), whisper.read_whisper, re.compile(r'\s*\{\s*"\w+"\s*:')),
)
SUFFIXES = {suffix: form for form in FORMATS for suffix in form.suffixes}


def read_transcript(
    path: str | Path, settings: Settings, *, task: str | None = None, speaker: str | None = None, lenient: bool = False
) -> TranscriptFile:
    """Read a transcript in any supported format.

    Parameters
    ----------
    path : path
    settings : Settings
        Only ``transcripts`` and ``tables.diagnoses`` matter.
    task : str, optional
        Picks the CHAT gem of that task. Without it, or without gems, the file is taken whole.
    speaker : str, optional
        The participant's label in this file.
    lenient : bool
        Where the participant is unclear, guess and say so in the notes, instead of refusing the file.

    Raises
    ------
    InputError
        If the file cannot be used, with the cause and the fix.
    """
    source = Source(Path(path), settings, task, speaker, lenient)
    suffix = source.path.suffix.lower()
    if suffix not in SUFFIXES:
        message = f"This is not a kind of transcript that can be read. Save it as one of: {', '.join(SUFFIXES)}."
        raise source.error("unknown_format", message)
    text = source.text()
    by_content = (form for form in FORMATS if form.signature and form.signature.match(text))
    form = next(by_content, SUFFIXES[suffix])
    return replace(form.read(source, text), doubts=tuple(source.doubts), notes=tuple(source.notes))
