"""Work that takes its process down, as faulty native code does."""

import ctypes

from cogspeech.features.family import Column, Family


def double_unless_13(batch):
    if 13 in batch:
        ctypes.string_at(0)
    return [2 * number for number in batch]


def _fine_unless_first(analysis, parameters):
    if "SYN001" in analysis.sample.recording.path:
        ctypes.string_at(0)
    return {"fine": 1}


FRAGILE = Family(
    "fragile", "Crashes.", 1, ("audio",), lambda _: [Column("fine", "Always 1.", "flag")], _fine_unless_first
)
