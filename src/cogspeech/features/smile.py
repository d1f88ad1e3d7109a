"""The openSMILE feature sets. openSMILE's licence allows research use and forbids commercial use."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

import numpy as np

from cogspeech.features.audio import smile_columns, sound, spans, vad
from cogspeech.features.audio.smile_config import CONFIGS
from cogspeech.features.audio.smile_run import functionals
from cogspeech.features.family import Analysis, Family, Parameters

TOGETHER_UP_TO_S = 600  # beyond this the sets run one by one, so that memory is that of the widest alone


def _wanted_sets(analysis: Analysis) -> dict[str, np.ndarray]:
    """All the sets being computed for a sample, from one run. The values are those of separate runs."""
    names = tuple(name for name in CONFIGS if name in analysis.wanted)
    together = names and spans.total(analysis.sound.own) <= TOGETHER_UP_TO_S
    return _run(analysis, names) if together else {}


def _run(analysis: Analysis, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    return functionals(names, list(analysis.sound.cuts(analysis.sound.own)))


@cache
def _upstream() -> object:
    with suppress(PackageNotFoundError):
        return sound.REVISION, version("opensmile")
    return None


def _family(name: str, description: str, default: bool = False) -> Family:
    def compute(analysis: Analysis, parameters: Parameters) -> np.ndarray:
        if not analysis.sound.has_speech:
            return np.full(len(smile_columns.columns(name)), np.nan, np.float32)
        found = analysis.shared(_wanted_sets)
        values = (found if name in found else _run(analysis, (name,)))[name]
        return smile_columns.without_false_zeros(name, values)

    return Family(
        name=name,
        description=f"{description}, from openSMILE (non-commercial licence), over the participant's turns.",
        revision=1,
        inputs=("audio",),
        columns=lambda parameters: smile_columns.columns(name),
        compute=compute,
        data=(vad.MODEL,),
        upstream=_upstream,
        default=default,
        dtype="float32",
    )


EGEMAPS = _family("egemaps", "The extended Geneva minimalistic acoustic parameter set, version 2", default=True)
COMPARE16 = _family("compare16", "The set of the 2016 Computational Paralinguistics Challenge")
EMOBASE = _family("emobase", "The emobase set for emotion recognition")
IS09 = _family("is09", "The set of the Interspeech 2009 Emotion Challenge")
IS10 = _family("is10", "The set of the Interspeech 2010 Paralinguistic Challenge")
IS11 = _family("is11", "The set of the Interspeech 2011 Speaker State Challenge")
IS12 = _family("is12", "The set of the Interspeech 2012 Speaker Trait Challenge")
IS13 = _family("is13", "The set of the Interspeech 2013 Computational Paralinguistics Challenge")
