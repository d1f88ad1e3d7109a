"""Plain text (.txt, .lab), with or without speaker labels and times."""

import re
from collections.abc import Sequence

from cogspeech.core.records import TranscriptFile
from cogspeech.corpus.transcripts.cues import Cue, assemble, text_cue
from cogspeech.corpus.transcripts.labels import Line, settle_labels, split_line
from cogspeech.corpus.transcripts.proceedings import proceedings_cues
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.speakers import Role, declared_labels, role_of

_INLINE_LABEL = re.compile(
    r"(?<=[.?!)\]])[ \t]+(?=(?:Participant|Patient|Interviewer|Examiner|Investigator|Pat|Oth|PAR|INV|Speaker \d\d?): )"
)
_FIELD = re.compile(
    r"(?:(?:participant|patient|subject|study|record|interview|visit|file|recording|audio)[ _])?"
    r"(?:id|date|time|task|title|name|number|file|filename|visit|session|site|study|location|duration|length|age|sex|"
    r"gender|language|recording|transcript|transcriber|transcribed by|notes?)\s?:"
    r"|(?:participant|patient|subject): ?[a-z_-]{0,6}\d{3,}$",
    re.IGNORECASE,
)
_LONGEST_TITLE = 40  # words


def read_plain(source: Source, text: str) -> TranscriptFile:
    """Read plain text. An unlabelled line continues the turn above it."""
    rows = _without_fields(source, _INLINE_LABEL.sub("\n", text).split("\n"))
    declared = declared_labels(source)
    lines = settle_labels(source, [split_line(row, declared) for row in rows])
    if not any(line.label for line in lines) and (cues := proceedings_cues(source, rows)):
        return assemble(source, cues)
    return assemble(source, _without_title(source, _cues(source, lines)))


def _without_fields(source: Source, rows: list[str]) -> list[str]:
    """Drop the lines such as ``Date: ...`` that head the file."""
    rows = [row for row in rows if row.strip()]
    fields = [position for position, row in enumerate(rows[:20]) if _FIELD.match(row.strip()) and len(row) < 100]
    if len(fields) == 1 and not re.search(r"\d{2}", rows[fields[0]]):  # Note: he is falling
        return rows
    head = 0
    for position in fields:
        if position <= head + 1 and (position == head or len(fields) > 1):  # a title may stand above several fields
            head = position + 1
    if not head or head == len(rows):
        return rows
    source.notes.append("The lines that head the file, such as a date or an id, are not speech.")
    return rows[head:]


def _cues(source: Source, lines: Sequence[Line]) -> list[Cue]:
    """One cue for each label or time. A time without an end runs to the next cue."""
    blocks: list[tuple[str, float | None, float | None, list[str]]] = []
    for line in lines:
        start, end = line.start_s, line.end_s
        speaker = line.label or (blocks[-1][0] if blocks else "")
        if line.label and start is None and blocks and blocks[-1][1] is not None and blocks[-1][3] == [""]:
            _, start, end, _ = blocks.pop()  # the time had a line of its own
        if line.label or start is not None or not blocks:
            blocks.append((speaker, start, end, []))
        blocks[-1][3].append(line.text)
    cues = []
    for position, (speaker, start, end, texts) in enumerate(blocks):
        if end is None:
            end = blocks[position + 1][1] if position + 1 < len(blocks) else None
        cues.append(text_cue(speaker, " ".join(texts), *source.span(start, end, None)))
    return cues


def _without_title(source: Source, cues: list[Cue]) -> list[Cue]:
    """Drop what stands above the first label, unless only examiners are labelled and so it is the participant's."""
    if all(not cue.speaker or role_of(cue.speaker) is Role.EXAMINER for cue in cues):
        return [cue for cue in cues if cue.speaker or cue.tokens]
    words = sum(len(cue.tokens) for cue in cues if not cue.speaker)
    if words > _LONGEST_TITLE:
        message = f"The {words} words above the first speaker label belong to nobody. Label them, or remove them."
        raise source.error("unclear_speaker", message, 1)
    if words:
        source.notes.append("The text above the first speaker label is taken as a title, not as speech.")
    return [cue for cue in cues if cue.speaker]
