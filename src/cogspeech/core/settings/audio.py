"""The [audio] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class AudioSettings:
    """How recordings are read."""

    channel: int | None = option(None, "The channel that holds the participant, counted from 1.", example=1)
