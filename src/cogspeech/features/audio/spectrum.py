"""Levels and long-term spectra of parts of a recording."""

import math
from typing import NamedTuple

import numpy as np

from cogspeech.corpus.audio import RATE
from cogspeech.features.audio.sound import Sound, frames

FRAME = 512
FREQUENCIES = np.fft.rfftfreq(FRAME, 1 / RATE)


class Powers(NamedTuple):
    """Mean squares, without the DC offset: of each 32 ms frame, and of all frames at each of `FREQUENCIES`."""

    by_frame: np.ndarray
    by_frequency: np.ndarray


def powers(sound: Sound, times: np.ndarray) -> Powers:
    window = np.blackman(FRAME).astype(np.float32)
    by_frame, by_frequency = [np.zeros(0)], np.zeros(len(FREQUENCIES))
    for cut in sound.cuts(times):
        for block in frames(cut, FRAME, FRAME):
            centred = block - block.mean(axis=1, keepdims=True)
            by_frame.append(np.square(centred).mean(axis=1))
            by_frequency += np.square(np.abs(np.fft.rfft(centred * window))).sum(axis=0)
    every = np.concatenate(by_frame)
    return Powers(every, by_frequency * 2 / (FRAME * np.square(window).sum() * max(len(every), 1)))


def decibels(power: float) -> float | None:
    return 10 * math.log10(power) if power > 0 else None
