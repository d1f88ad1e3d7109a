"""The [pictures] section of cogspeech.toml."""

from dataclasses import dataclass
from pathlib import Path

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class PictureSettings:
    """Pictures that participants describe."""

    files: tuple[Path, ...] = option(
        (),
        "TOML files that describe further pictures. One for the task cookie_theft replaces the built-in picture.",
        example=["picnic.toml"],
    )
