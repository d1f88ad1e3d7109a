"""The list of feature families: ours, and those that other packages register."""

from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name

from cogspeech.core.errors import unknown_name
from cogspeech.features.family import Family

ENTRY_POINTS = "cogspeech.families"
BUILT_IN = {
    "demographic": "demographic:FAMILY",
    "lexical": "lexical:FAMILY",
    "disfluency": "disfluency:FAMILY",
    "syntactic": "syntactic:FAMILY",
    "psycholinguistic": "psycholinguistic:FAMILY",
    "semantic": "semantic:FAMILY",
    "information_units": "information_units:FAMILY",
    "spatial": "spatial:FAMILY",
    "topics": "topics:FAMILY",
    "fluency": "fluency:FAMILY",
    "discourse": "discourse:FAMILY",
    "coherence": "coherence:FAMILY",
    "bert": "bert:FAMILY",
    "timing": "timing:FAMILY",
    "quality": "quality:FAMILY",
    "background": "background:FAMILY",
    "mfcc": "mfcc:FAMILY",
    "egemaps": "smile:EGEMAPS",
    "compare16": "smile:COMPARE16",
    "emobase": "smile:EMOBASE",
    "is09": "smile:IS09",
    "is10": "smile:IS10",
    "is11": "smile:IS11",
    "is12": "smile:IS12",
    "is13": "smile:IS13",
}


@cache
def _locations() -> dict[str, str]:
    ours = {name: f"cogspeech.features.{where}" for name, where in BUILT_IN.items()}
    return ours | {point.name: point.value for point in entry_points(group=ENTRY_POINTS) if point.name not in ours}


def family_names() -> list[str]:
    return list(_locations())


def get_family(name: str) -> Family:
    if name not in _locations():
        raise unknown_name("feature family", name, _locations())
    return resolve_name(_locations()[name])


def all_families() -> list[Family]:
    return [get_family(name) for name in _locations()]
