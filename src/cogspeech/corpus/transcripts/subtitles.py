"""Subtitles (.srt, .vtt), as Zoom, Teams and recognisers write them."""

import html
import re

from cogspeech.core.records import TranscriptFile
from cogspeech.corpus.transcripts.cues import Cue, assemble, text_cue
from cogspeech.corpus.transcripts.labels import CLOCK, Line, seconds, settle_labels, split_line
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.speakers import declared_labels

SIGNATURE = re.compile(rf"\s*(?:WEBVTT|\d+\n{CLOCK} -->)")
_TIMES = re.compile(rf"({CLOCK})\s*-->\s*({CLOCK})(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[ibuc]|font|lang|ruby|v)\b[^<>]{0,200}>|<\d[\d:.]{0,20}>")


def read_subtitles(source: Source, text: str) -> TranscriptFile:
    """Read SRT or WebVTT. A cue without a label continues the turn before it."""
    declared = declared_labels(source)
    lines: list[Line] = []
    has_voices = _VOICE.search(text) is not None
    for start, end, rows in _blocks(source, text):
        for row in rows:
            first, *voiced = _VOICE.split(row)
            plain = html.unescape(_TAG.sub("", first))
            line = Line(plain) if has_voices else split_line(plain, declared)
            lines.append(line._replace(start_s=start, end_s=end) if line.label else Line(plain, None, start, end))
            for label, said in zip(voiced[::2], voiced[1::2], strict=True):
                lines.append(Line(html.unescape(_TAG.sub("", said)), label.strip(), start, end))

    parts: list[tuple[str, float | None, float | None, list[str]]] = []
    speaker = ""
    for line in lines if has_voices else settle_labels(source, lines):
        speaker = line.label or speaker
        if line.text.strip():
            if not parts or parts[-1][:3] != (speaker, line.start_s, line.end_s):
                parts.append((speaker, line.start_s, line.end_s, []))
            parts[-1][3].append(line.text)
    cues: list[Cue] = [text_cue(speaker, " ".join(texts), start, end) for speaker, start, end, texts in parts]
    return assemble(source, cues)


def _blocks(source: Source, text: str) -> list[tuple[float | None, float | None, list[str]]]:
    """The times and rows of each cue. Its number or name, and notes and styles between cues, are left out."""
    rows = [row.strip() for row in text.split("\n")]
    is_vtt = text.lstrip().startswith("WEBVTT")
    blocks: list[tuple[float | None, float | None, list[str]]] = []
    in_cue = in_note = False
    for number, (row, following) in enumerate(zip(rows, [*rows[1:], ""], strict=True), 1):
        if times := _TIMES.match(row):
            blocks.append((*source.span(seconds(times[1]), seconds(times[2]), number), []))
            in_cue, in_note = True, False
        elif not row:
            in_cue = in_note = False
        elif in_note or (not in_cue and is_vtt and row.startswith(("WEBVTT", "NOTE", "STYLE", "REGION"))):
            in_note = True
        elif "-->" in following and (not in_cue or row.isdigit()):
            continue
        elif ("-->" in row and row[0].isdigit()) or (not in_cue and re.fullmatch(r"\d+:[\d:,. -]*", row)):
            message = "The times of this cue cannot be read. Write them as 00:00:01.500 --> 00:00:04.000"
            raise source.error("bad_subtitles", f"{message}, or copy the file again if it is cut off.", number)
        elif blocks and (in_cue or not row.isdigit()):
            blocks[-1][2].append(row)
    if not blocks:
        raise source.error(
            "bad_subtitles", "The file has no cues. Export it again, or name it .txt if it is plain text."
        )
    return blocks
