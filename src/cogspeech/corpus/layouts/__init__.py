"""Folders."""

from pathlib import Path

from cogspeech.core.records import Reading
from cogspeech.core.settings import Settings
from cogspeech.corpus.tables import read_table


def read_folder(folder: Path, settings: Settings) -> Reading:
    return read_table(folder / "manifest.csv", settings)
