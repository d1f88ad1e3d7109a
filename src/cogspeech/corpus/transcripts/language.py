"""A transcript's language, as its file names it or as its commonest words suggest."""

import re
from functools import lru_cache

from cogspeech.core.records import ENGLISH
from cogspeech.corpus.values import parse_language

UNDETERMINED = "und"
_SAMPLE = 20_000
_ENGLISH = "the and is it to of that i you he she they we this there are on in with not s t was have what her his"
# Function words of European languages, Turkish, Indonesian, Tagalog and Vietnamese that English does not use.
_FOREIGN = """
el la los las un una uno que y está están es del por con para pero se su de en le les une est et il elle dans sur
des du qui pas je ce c l qu au der das und ist ein eine einen nicht ich sie auf dem den mit zu im sich auch aus
het een niet ik zijn op dat hij ze di che è non della sta gli sono e o os um uma não da na em ele ela com og er
det på jeg ikke och är att som jag inte ja ei että jest nie się w z że și este cu az egy és hogy bir ve bu çok
yang dan itu ini di ang ng mga sa và là của có không đang
"""
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_FOREIGN_WORDS = frozenset(_FOREIGN.split()) - {"um", "er"}
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\x00-\u036f\u1e00-\u1eff]")


@lru_cache(maxsize=256)
def named_language(name: str) -> str:
    """The ISO 639-3 code for a language that a file names."""
    try:
        return parse_language(name) or UNDETERMINED
    except ValueError:
        return UNDETERMINED


def guess_language(text: str) -> str:
    """English, unless the text is plainly something else.

    Only evidence of another language counts, because word lists and impaired speech lack English function words too.
    """
    words = _WORD.findall(text[:_SAMPLE].lower())
    letters = "".join(words)
    if not letters.isascii() and 2 * len(_NOT_LATIN.findall(letters)) > len(letters):
        return UNDETERMINED
    foreign = [word for word in words if word in _FOREIGN_WORDS]
    if len({word for word in foreign if len(word) > 1}) < 3 or len(foreign) < 0.12 * len(words):
        return ENGLISH
    return UNDETERMINED if len(foreign) > 2 * sum(word in _ENGLISH_WORDS for word in words) else ENGLISH
