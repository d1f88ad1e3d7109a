"""Names, descriptions and units for openSMILE's values, and which of them a recording leaves undefined."""

import re
from functools import cache

import numpy as np

from cogspeech.features.audio.smile_run import feature_names
from cogspeech.features.family import Column

SCALE = "openSMILE scale"
# What each contour is, by the first pattern that its name holds.
CONTOURS = (
    ("F0semitone", "pitch", "semitones from 27.5 Hz"),
    ("logRelF0-H", "the level difference of two harmonics", "dB"),
    (r"F\damplitude", "a formant's level relative to the fundamental", "dB"),
    (r"F\dfrequency", "a formant's frequency", "Hz"),
    (r"F\dbandwidth", "a formant's bandwidth", "Hz"),
    ("^F0", "pitch", "Hz"),
    ("jitter", "jitter, the variation of the pitch period", "ratio"),
    ("shimmerLocaldB", "shimmer, the variation of amplitude between pitch periods", "dB"),
    ("shimmer", "shimmer, the variation of amplitude between pitch periods", "ratio"),
    ("HNR", "the harmonics-to-noise ratio", "dB"),
    ("SegmentLength", "the lengths of voiced or unvoiced stretches", "s"),
    ("PerSec", "how often loudness peaks or voicing starts", "1/s"),
    ("voic", "the probability of voicing", "probability"),
    ("mfcc", "a mel-frequency cepstral coefficient", SCALE),
    ("lspFreq", "a line spectral frequency", "rad"),
    ("alphaRatio|hammarberg", "the balance of low and high frequencies", "dB"),
    ("audSpec_|MelFreqBand|fband", "the energy in a frequency band", SCALE),
    ("equivalentSoundLevel", "the sound level", "dB"),
    ("loudness|audspec|intensity|energy", "loudness or energy", SCALE),
    ("zcr", "the zero-crossing rate", "1/sample"),
    ("", "the shape or change of the spectrum", SCALE),
)
IN_THE_CONTOURS_UNIT = re.compile(r"(_(amean|stddev|max|min|range|dBp|(percentile|quartile|iqr|pctlrange).*)|^[^_]*)$")

# openSMILE gives 0 for a statistic of no frames. Each pair: a value that is 0 only then, and the values that it voids.
NEEDS_FRAMES = (
    (
        r"F0(final|semitoneFrom27.5Hz)?_sma(3nz)?_amean",
        r"(F\d|jitter|shimmer|HNR|logHNR|logRel|\w*[^U]V[\d-]*_|\w+VoicedSeg)(?!.*(nnz|numOnsets|duration))",
    ),
    (r"voicingFinalUnclipped_sma_amean", r"voicingFinalUnclipped"),
    (r"spectralFluxUV_sma3nz_amean", r"\w+UV[\d-]*_|\w+UnvoicedSeg"),
)
MAX_SEGMENTS = 1000  # eGeMAPS stops counting voiced stretches here, after about seven minutes of speech


@cache
def columns(name: str) -> tuple[Column, ...]:
    return tuple(map(_column, feature_names(name)))


def _column(original: str) -> Column:
    meaning, unit = _contour(original.partition("_sma")[0])
    change = "the change in " if re.search(r"_de[_\[]", original) else ""
    return Column(
        re.sub(r"[\W_]+", "_", original).strip("_"),
        f"openSMILE's {original}: a statistic of {change}{meaning}.",
        unit if not change and IN_THE_CONTOURS_UNIT.search(original) else SCALE,
    )


@cache
def _contour(name: str) -> tuple[str, str]:
    return next((meaning, unit) for pattern, meaning, unit in CONTOURS if re.search(pattern, name))


@cache
def _voidable(name: str) -> list[tuple[int, np.ndarray]]:
    names = feature_names(name)
    return [
        (index, np.flatnonzero([bool(re.match(voided, other)) for other in names]))
        for witness, voided in NEEDS_FRAMES
        for index, match in enumerate(map(re.compile(witness).fullmatch, names))
        if match
    ]


def defined_values(name: str, values: np.ndarray, seconds: float) -> np.ndarray:
    """A set's values for so much sound, with NaN where openSMILE had no frames to describe or ran out of room."""
    defined = np.isfinite(values)
    for witness, voided in _voidable(name):
        defined[voided] &= values[witness] != 0
    if name == "egemaps":
        rate = feature_names(name).index("VoicedSegmentsPerSec")
        defined[rate] &= values[rate] * seconds < MAX_SEGMENTS - 1
    return np.where(defined, values, np.float32("nan"))
