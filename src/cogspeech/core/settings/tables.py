"""The [tables] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class TableSettings:
    """How manifests, clinical tables and folders are read."""

    diagnoses: dict[str, str] = option({}, "Your spellings of diagnoses.", example={"SCD": "other"})
