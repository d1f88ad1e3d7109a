"""The [pictures] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class PictureSettings:
    """Pictures that participants describe."""

    files: tuple[str, ...] = option((), "TOML files that describe further pictures.")
