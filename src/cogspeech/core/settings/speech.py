"""The [speech] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class SpeechSettings:
    """Recordings that come without a transcript or speaker turns."""

    transcribe: bool = option(True, "Transcribe them, when the asr extra is installed.")
