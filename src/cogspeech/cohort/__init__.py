"""The Python interface."""

from cogspeech.cohort.cohort import Cohort
from cogspeech.cohort.files import extract
from cogspeech.core.errors import CogspeechError

__all__ = ["CogspeechError", "Cohort", "extract"]
