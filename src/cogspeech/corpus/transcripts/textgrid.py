"""Praat TextGrids, in the long and the short text form."""

import re

from cogspeech.core.errors import InputError
from cogspeech.core.records import TranscriptFile, Word
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.transcripts.tiers import Tier, assemble_tiers

SIGNATURE = re.compile(r'\s*File type = "ooTextFile')
# Both forms are the same run of strings and free-standing numbers; all else is comment.
_VALUE = re.compile(
    r'"(?P<string>(?:[^"]++|"")*+)"|(?<![^\s=])(?P<number>[-+]?\.?\d[\d.]*+(?:[eE][-+]?\d+)?)(?!\S)|\[[^\[\]\n]*\]|!.*'
)


class _Values:
    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        self.matches = (match for match in _VALUE.finditer(text) if match.lastgroup)
        self.line, self.position = 1, 0

    def take(self, kind: str) -> str:
        match = next(self.matches, None)
        if match is None:
            raise self.source.error("cut_off", "The TextGrid stops before its last interval. Copy it again.", self.line)
        self.line += self.text.count("\n", self.position, match.start())
        self.position = match.start()
        if match.lastgroup != kind:
            raise self.fault(f"A {kind} should stand here")
        return match[kind].replace('""', '"')

    def number(self) -> float:
        try:
            return float(self.take("number"))
        except ValueError:
            raise self.fault("This number cannot be read") from None

    def count(self) -> int:
        return int(min(max(self.number(), 0), len(self.text)))

    def fault(self, cause: str) -> InputError:
        return self.source.error(
            "bad_textgrid", f"{cause}. Open the file in Praat and save it as a text file.", self.line
        )


def read_textgrid(source: Source, text: str) -> TranscriptFile:
    """Read a TextGrid. Point tiers hold no speech."""
    values = _Values(source, text)
    if not SIGNATURE.match(text) or not values.take("string") or values.take("string") != "TextGrid":
        raise values.fault("The file does not start as a TextGrid does")
    values.number(), values.number()
    tiers: dict[str, Tier] = {}
    for position in range(1, values.count() + 1):
        has_intervals, name = values.take("string") == "IntervalTier", values.take("string")
        values.number(), values.number()
        items = []
        for _ in range(values.count()):
            start, end = values.number(), values.number() if has_intervals else None
            items.append(Word(values.take("string"), *source.span(start, end, values.line)))
        if has_intervals:
            name = f"{name} {position}" if name in tiers else name
            tiers[name] = Tier(name, items)
    if next(values.matches, None):
        raise values.fault("More follows than the sizes in the file announce")
    return assemble_tiers(source, list(tiers.values()))
