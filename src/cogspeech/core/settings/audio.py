"""The [audio] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class AudioSettings:
    """How recordings are read."""

    channel: int | None = option(None, "The channel that holds the participant, counted from 1.", example=1)
    pause_s: float = option(0.3, "The shortest silence that counts as a pause, in seconds.", between=(0.1, 10))
    long_pause_s: float = option(2.0, "The shortest pause that counts as long, in seconds.", between=(0.1, 60))
