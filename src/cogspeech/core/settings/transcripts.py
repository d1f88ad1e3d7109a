"""The [transcripts] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class TranscriptSettings:
    """How transcripts and speaker turns are read."""

    participant: tuple[str, ...] = option((), "Speaker labels that mean the participant.", example=["Speaker 2"])
