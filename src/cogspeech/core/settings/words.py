"""The [words] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class WordSettings:
    """Word norms and fluency tasks."""

    category: str = option("animal", "The category of the category_fluency task.")
