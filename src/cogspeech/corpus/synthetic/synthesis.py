"""A small formant synthesiser. Its sound has the pitch, spectrum and rhythm of speech, but is not intelligible."""

from functools import cache
from random import Random

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from cogspeech.corpus.synthetic.dialogue import Line
from cogspeech.corpus.synthetic.people import Visit, Voice
from cogspeech.corpus.synthetic.sounds import phones, seconds

RATE = 16_000
HOP = 160
FRAME = 2 * HOP
FFT_SIZE = 512  # the room beyond FRAME holds the ringing of the formants
STEP_HZ = 10  # resonances are tabulated this far apart
TAIL_S = 0.4
EXAMINER = Voice(pitch_hz=225, formant_scale=1.2, breathiness=0.04, pace=1.0)
FREQUENCIES = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)


def synthesise(visit: Visit, lines: list[Line]) -> np.ndarray:
    """The recording of a dialogue, as 16-bit samples at RATE."""
    random = np.random.default_rng(Random(f"{visit.key}/sound").getrandbits(64))
    frames = round((lines[-1].tokens[-1].end_s + TAIL_S) * RATE / HOP)
    f1, f2, f3, voicing, friction, friction_hz, pitch, scale, breathiness = _tracks(visit, lines, frames, random)
    noise = random.random((frames + 1) * HOP, dtype=np.float32) - np.float32(0.5)

    voiced = np.flatnonzero(voicing > 0.01)
    tract = _resonances(80)[_step(f1[voiced])] * _resonances(100)[_step(f2[voiced])]
    tract *= _resonances(150)[_step(f3[voiced])]
    tract *= _upper_tract()[_step(3500 * scale[voiced])]
    glottis = _pulses(pitch) + noise * _per_sample(breathiness)
    sound = _filtered(glottis, voiced, tract, voicing)

    hissing = np.flatnonzero(friction > 0.01)
    sound += _filtered(noise, hissing, _hisses()[_step(friction_hz[hissing])], 0.6 * friction)

    sound *= random.uniform(0.35, 0.7) / np.abs(sound).max()
    sound += noise[::-1][: len(sound)] * np.float32(random.uniform(0.001, 0.004))  # the room
    return (sound * 32767).astype("<i2")


def _tracks(visit: Visit, lines: list[Line], frames: int, random: np.random.Generator) -> np.ndarray:
    """The synthesiser's controls, one row each and one column a frame."""
    times, targets, spans = [], [], []
    for is_participant, tokens in lines:
        voice = visit.person.voice if is_participant else EXAMINER
        melody = 0.13 - 0.05 * visit.difficulty * is_participant
        begins, length = tokens[0].start_s, tokens[-1].end_s - tokens[0].start_s
        for (text, start, end), accent in zip(tokens, random.normal(size=len(tokens)).tolist(), strict=True):
            if not phones(text):
                continue
            spans.append((start, end))
            stretch, scale = (end - start) / seconds(text), voice.formant_scale
            for duration, f1, f2, f3, voicing, friction, friction_hz in phones(text):
                pitch = voice.pitch_hz * (1.1 - 0.22 * (start - begins) / length + melody * max(-1.5, accent))
                formants = f1 * scale, f2 * scale, f3 * scale
                loudness = voicing * (1 + 0.15 * accent)
                targets.append((*formants, loudness, friction, friction_hz, pitch, scale, voice.breathiness))
                times.append(start)
                start += duration * stretch
    clock = np.arange(frames) * HOP / RATE
    tracks = np.array(targets)[np.maximum(np.searchsorted(times, clock, side="right") - 1, 0)].T
    tracks[3:5] *= np.searchsorted(np.ravel(spans), clock + 1e-6) % 2  # silent outside the words
    for row, width in ((0, 5), (1, 7), (2, 7), (3, 3), (6, 17)):  # the tongue and the larynx glide
        window = np.hanning(width + 2)[1:-1]
        tracks[row] = np.convolve(np.pad(tracks[row], width // 2, "edge"), window / window.sum(), "valid")
    tracks[6] *= 1 + 0.01 * random.normal(size=frames)
    return tracks.astype(np.float32)


def _step(hertz: np.ndarray) -> np.ndarray:
    return (hertz / STEP_HZ).astype(np.intp)


def _per_sample(track: np.ndarray) -> np.ndarray:
    return np.repeat(np.append(track, track[-1]), HOP)


def _pulses(pitch: np.ndarray) -> np.ndarray:
    """One impulse for each cycle of the vocal folds, shared between the two samples that it falls between."""
    cycles = np.append(0, np.cumsum(pitch, dtype=np.float64)) * HOP / RATE
    places = np.interp(np.arange(int(cycles[-1])), cycles, np.arange(len(cycles)) * HOP)
    whole = places.astype(np.intp)
    pulses = np.zeros(len(cycles) * HOP, np.float32)
    pulses[whole], pulses[whole + 1] = 1 - (places - whole), places - whole
    return pulses


def _filtered(source: np.ndarray, active: np.ndarray, responses: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Pass each active frame of `source` through its own filter, and add the frames up."""
    window = np.hanning(FRAME + 1)[:-1].astype(np.float32)
    pieces = sliding_window_view(source, FRAME)[::HOP][active] * window * gains[active, None]
    pieces = fft.irfft(fft.rfft(pieces, FFT_SIZE) * responses)
    hops = FFT_SIZE // HOP
    sound = np.zeros((len(gains) + hops, HOP), np.float32)
    for hop in range(hops):
        sound[active + hop] += pieces[:, hop * HOP : (hop + 1) * HOP]
    return sound[: len(gains)].ravel()


@cache
def _resonances(bandwidth_hz: float) -> np.ndarray:
    """The response of a two-pole resonator at each tabulated frequency, with a gain of 1 at 0 Hz."""
    poles = np.exp((-np.pi * bandwidth_hz + 2j * np.pi * np.arange(0, RATE / 2, STEP_HZ)[:, None]) / RATE)
    delay = np.exp(-2j * np.pi * FREQUENCIES / RATE)
    return (np.abs(1 - poles) ** 2 / ((1 - poles * delay) * (1 - poles.conj() * delay))).astype(np.complex64)


@cache
def _upper_tract() -> np.ndarray:
    """The fourth and higher formants with the slope of the voice source, by the frequency of the fourth."""
    fourth = np.arange(RATE // 2 // STEP_HZ)
    response = _resonances(250) * 1j * FREQUENCIES / (1j * FREQUENCIES + 150) ** 2 * 600
    for ratio, bandwidth_hz in ((1.29, 350), (1.57, 500), (1.86, 700)):
        response = response * _resonances(bandwidth_hz)[np.minimum((fourth * ratio).astype(np.intp), fourth[-1])]
    return (response / (1 + 1j * FREQUENCIES / 3000)).astype(np.complex64)


@cache
def _hisses() -> np.ndarray:
    centres = np.arange(STEP_HZ, RATE / 2, STEP_HZ)[:, None]
    return (1 / (1 + ((FREQUENCIES - centres) / (0.25 * centres)) ** 2)).astype(np.float32)
