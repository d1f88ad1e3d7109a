"""A rough spelling-to-sound rule and a table of speech sounds, enough to give words a length and a spectrum."""

import re
from functools import cache
from typing import NamedTuple


class Phone(NamedTuple):
    seconds: float
    f1: float  # formants in Hz, for a man's voice
    f2: float
    f3: float
    voicing: float  # amplitude of the voice
    friction: float = 0.0  # amplitude of the hiss
    friction_hz: float = 4000


def _vowel(f1: float, f2: float, f3: float) -> Phone:
    return Phone(0.085, f1, f2, f3, 1.0)


def _stop(f2: float, burst_hz: float, *, voiced: bool) -> tuple[Phone, ...]:
    closure = Phone(0.03, 220, f2, 2500, 0.12 if voiced else 0.0)
    return closure, Phone(0.015 if voiced else 0.025, 350, f2, 2500, 0.3 if voiced else 0.0, 0.25, burst_hz)


SOUNDS: dict[str, tuple[Phone, ...]] = {
    "a": (_vowel(690, 1660, 2450),),
    "e": (_vowel(540, 1800, 2500),),
    "i": (_vowel(400, 1980, 2570),),
    "o": (_vowel(600, 950, 2450),),
    "u": (_vowel(630, 1200, 2400),),
    "ee": (_vowel(290, 2250, 2950),),
    "oo": (_vowel(330, 950, 2250),),
    "er": (_vowel(480, 1350, 1700),),
    "ou": (_vowel(720, 1250, 2450), Phone(0.05, 420, 900, 2350, 0.8)),
    "ai": (_vowel(520, 1800, 2500), Phone(0.05, 340, 2150, 2700, 0.8)),
    "l": (Phone(0.05, 350, 1050, 2800, 0.55),),
    "r": (Phone(0.05, 350, 1100, 1450, 0.6),),
    "w": (Phone(0.05, 300, 650, 2200, 0.55),),
    "y": (Phone(0.05, 280, 2150, 2950, 0.6),),
    "m": (Phone(0.055, 250, 1000, 2200, 0.35),),
    "n": (Phone(0.05, 250, 1550, 2600, 0.35),),
    "s": (Phone(0.07, 320, 1450, 2600, 0.0, 0.3, 5800),),
    "sh": (Phone(0.075, 300, 1850, 2700, 0.0, 0.35, 3200),),
    "f": (Phone(0.06, 320, 1100, 2200, 0.0, 0.08, 5000),),
    "h": (Phone(0.04, 500, 1500, 2500, 0.05, 0.1, 1500),),
    "v": (Phone(0.045, 250, 1100, 2200, 0.3, 0.05, 4500),),
    "th": (Phone(0.04, 270, 1400, 2550, 0.3, 0.05, 5000),),
    "p": _stop(900, 1000, voiced=False),
    "t": _stop(1700, 4200, voiced=False),
    "k": _stop(1950, 2200, voiced=False),
    "b": _stop(900, 1000, voiced=True),
    "d": _stop(1700, 3800, voiced=True),
    "g": _stop(1950, 2200, voiced=True),
}
ALIKE = {"ea": "ee", "ow": "ou", "ay": "ai", "ir": "er", "ch": "sh", "j": "sh", "ng": "n", "wh": "w", "ck": "k"}
ALIKE |= {"c": "k", "q": "k", "x": "s", "z": "s"}
SPELLING = re.compile("|".join(sorted([*SOUNDS, *ALIKE], key=len, reverse=True)))
UNSOUNDED = re.compile(r"gh|(?<=[a-z]{2}[^aeiou])e$|([^aeiou])(?=\1)")
HESITATION = Phone(0.26, 560, 1280, 2450, 0.8)


@cache
def phones(token: str) -> tuple[Phone, ...]:
    """The sounds of one token of a CHAT main tier; none for a code or a punctuation mark."""
    if token.startswith("&-"):
        return (HESITATION, *SOUNDS["m"]) if token.endswith("m") else (HESITATION,)
    letters = SPELLING.findall(UNSOUNDED.sub("", token.lower()))
    return tuple(phone for letter in letters for phone in SOUNDS[ALIKE.get(letter, letter)])


@cache
def seconds(token: str) -> float:
    return sum(phone.seconds for phone in phones(token))
