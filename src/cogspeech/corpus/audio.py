"""Sound files of any format, read by their content into one channel at 16 kHz."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cogspeech.core.errors import InputError
from cogspeech.core.files import opened

RATE = 16000
MAX_HOURS = 4
SUFFIXES = frozenset(
    {".wav", ".wave", ".w64", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".flac"}
    | {".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".mka", ".wma", ".amr", ".dss"}
    | {".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi", ".wmv", ".mpg", ".mpeg", ".mts", ".m2ts"}
)
TICKS_PER_S = 100  # clipping is counted for every 10 ms
FULL_SCALE = 0.98  # the loudest mu-law sample, and within the ripple that lossy codecs put on a flat top
DEAD_DB = 20  # a channel this far below the loudest carries no microphone

# Naming the demuxers keeps out playlists, which would make FFmpeg open other files and addresses.
_DEMUXERS = "wav,w64,aiff,au,caf,nistsphere,flac,mp3,aac,ogg,asf,amr,dss,mov,matroska,avi,mpeg,mpegts"
_STATE_THEIR_LENGTH = {"flac", "mov", "matroska", "asf", "aiff", "w64", "nistsphere"}
_SEEKS_EXACTLY = ("pcm", "flac", "alac", "mp3", "aac", "opus", "vorbis")  # other codecs are decoded from the start
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_DEVICE_TAGS = ("com.apple.quicktime.model", "com.android.model", "model", "originator", "encoded_by")
_BLOCK = 1 << 16  # samples per channel
_KEPT_BYTES = 128 << 20  # a longer recording with several channels is decoded twice, not held
_SLACK_S = 1.0


class AudioInfo(NamedTuple):
    """What a file's header says. `device` is the recorder, where a tag names it."""

    duration_s: float
    sample_rate: int
    channels: int
    codec: str
    device: str | None


@dataclass(frozen=True)
class Decoded:
    """A stretch of a recording.

    Attributes
    ----------
    signal : ndarray of float32
        One channel at `RATE`, within [-1, 1].
    start_s : float
        The time of its first sample in the recording.
    info : AudioInfo
    clipped : ndarray
        For each 10 ms, the share of the original samples that are at full scale.
    dead_channel : bool
        Whether one of the file's channels is silent beside another.
    """

    signal: np.ndarray
    start_s: float
    info: AudioInfo
    clipped: np.ndarray
    dead_channel: bool


def probe(path: str | Path) -> AudioInfo:
    """Describe a recording from its header and its last packets, without decoding it.

    Raises
    ------
    InputError
        If the file is missing, empty, corrupt, cut off or longer than `MAX_HOURS`.
    """
    with _sound_track(path) as (container, stream):
        codec = stream.codec_context
        demuxer = container.format.name.partition(",")[0]
        stated_s = (container.duration or 0) / 1e6
        duration_s, any_track_s = _last_packet_times(container, stream, stated_s)
        if demuxer == "wav" and stated_s and not codec.name.startswith(_SEEKS_EXACTLY):
            duration_s = stated_s  # the packet times of compressed WAV are guessed from a bit rate
        short = demuxer in _STATE_THEIR_LENGTH and any_track_s < stated_s - min(_SLACK_S, 0.25 + 0.05 * stated_s)
        if short or _lacks_stated_bytes(path, demuxer):
            raise _cut_off(path)
        if duration_s <= 0:
            raise _empty(path)
        if duration_s > MAX_HOURS * 3600 + _SLACK_S:
            message = f"The recording lasts {duration_s / 3600:.1f} hours; the limit is {MAX_HOURS}. Split it by task."
            raise InputError(path, "too_long", message)
        tags = {name.lower(): value.strip() for name, value in container.metadata.items()}
        device = next(filter(None, map(tags.get, _DEVICE_TAGS)), None)
        return AudioInfo(duration_s, codec.sample_rate, codec.channels, codec.codec.canonical_name, device)


def decode(path: str | Path, channel: int | None = None, start_s: float = 0, end_s: float = math.inf) -> Decoded:
    """Read a recording, or the whole seconds that cover a part of it.

    Parameters
    ----------
    path : path
    channel : int, optional
        The channel to take, counted from 1. By default the live channels are averaged, in the same polarity.
    start_s, end_s : float

    Raises
    ------
    InputError
        For all that `probe` refuses, for damaged sound and for a channel that the file lacks.
    """
    info = probe(path)
    if channel is not None and not 1 <= channel <= info.channels:
        message = f"Channel {channel} is asked for, but the recording has {info.channels}. Correct `channel`."
        raise InputError(path, "bad_channel", message)
    first_s = math.floor(min(max(start_s, 0), info.duration_s))  # whole seconds lie on the sample grid of any rate
    last_s = max(first_s, math.ceil(min(end_s, 2 * info.duration_s + _SLACK_S)))  # a duration may be a guess
    expected_s = min(last_s, info.duration_s) - first_s

    blocks: Iterable[np.ndarray] = _blocks(path, info, first_s, last_s)
    weights, dead_channel = np.ones(1, np.float32), False
    if info.channels > 1:
        fits = expected_s * info.sample_rate * info.channels * 4 <= _KEPT_BYTES
        blocks = list(blocks) if fits else blocks
        weights, dead_channel = _mixture(blocks, info.channels)
        blocks = blocks if fits else _blocks(path, info, first_s, last_s)
    if channel is not None:
        weights = np.eye(info.channels, dtype=np.float32)[channel - 1]

    signal, clipped = _mix_and_resample(blocks, weights, info.sample_rate, last_s - first_s)
    if len(signal) / RATE < 0.98 * expected_s - _SLACK_S:
        raise _corrupt(path, f"only {len(signal) / RATE:.0f} s of {expected_s:.0f} s can be decoded")
    peak = max(signal.max(initial=0), -signal.min(initial=0))
    if not np.isfinite(peak):
        raise _corrupt(path, "it holds samples that are not numbers")
    if peak > 2:  # a float file: either 16-bit values left unscaled, or a recorder that cannot clip
        signal /= 32768 if 256 < peak < 65536 else peak
        clipped[:] = 0
    return Decoded(np.clip(signal, -1, 1, out=signal), first_s, info, clipped, dead_channel)


def _empty(path: str | Path) -> InputError:
    return InputError(path, "empty_file", "The file holds no sound. Copy it again from the recorder.")


def _cut_off(path: str | Path) -> InputError:
    message = "The recording is cut off: it is shorter than its header says. Copy it again, or save what is left anew."
    return InputError(path, "corrupt_audio", message)


def _corrupt(path: str | Path, cause: str) -> InputError:
    message = f"The file cannot be read as a recording ({cause}). Copy it again, or save it as WAV or FLAC."
    return InputError(path, "corrupt_audio", message)


@contextmanager
def _sound_track(path: str | Path) -> Iterator[tuple[Any, Any]]:
    """Open a file's container and its main sound track. FFmpeg's errors, in the block too, become InputError."""
    import av

    with opened(path) as file:
        if not file.read(1):
            raise _empty(path)
    options = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"}
    try:
        with av.open(f"file:{path}", container_options=options, metadata_errors="replace") as container:
            stream: Any = container.streams.best("audio")
            if stream is None and container.streams.video:
                raise InputError(path, "no_sound", "The file has no sound track. Export it again with its sound.")
            codec = stream and stream.codec_context
            if not (codec and codec.sample_rate and codec.channels):
                raise _corrupt(path, "it holds no sound in a known coding")
            yield container, stream
    except (av.FFmpegError, ValueError) as error:
        raise _corrupt(path, getattr(error, "strerror", None) or "its format changes part of the way in") from None


def _start_s(stream: Any) -> float:
    return float((stream.start_time or 0) * stream.time_base)


def _seek(container: Any, stream: Any, time_s: float) -> None:
    """Go to a packet at or before this time, or stay at the start of a file that allows no seeking."""
    import av

    if time_s > 0:
        with suppress(av.FFmpegError):
            container.seek(int((time_s + _start_s(stream)) / stream.time_base), stream=stream)


def _last_packet_times(container: Any, stream: Any, stated_s: float) -> tuple[float, float]:
    """How long the sound lasts, and when the last track ends. A header's length may be missing or a guess."""
    ends: dict[int, float] = {}
    for from_s in (stated_s - 2, 0.001):  # near the end and, if there is no sound there, from the start
        _seek(container, stream, from_s)
        for packet in container.demux():
            if packet.size and packet.pts is not None:
                end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                ends[packet.stream_index] = max(end_s, ends.get(packet.stream_index, 0))
        if stream.index in ends:
            return ends[stream.index] - _start_s(stream), max(ends.values())
    return 0, max(ends.values(), default=0)


def _lacks_stated_bytes(path: str | Path, demuxer: str) -> bool:
    """Whether a WAV, WMA or MP3 file is smaller than its header says, which FFmpeg passes over in silence."""
    with opened(path) as file:
        head = file.read(10)
        if head.startswith(b"ID3"):
            file.seek(sum(byte << shift for byte, shift in zip(head[6:], (21, 14, 7, 0), strict=True)), 1)
        head += file.read(4096)
        size = file.seek(0, 2)
    if demuxer == "wav" and head.startswith(b"RIFF"):
        stated = int.from_bytes(head[4:8], "little")
        placeholder = abs(stated - 2**31) < 2**16 or stated > 2**32 - 2**16  # written to a pipe, or never closed
        return not placeholder and size < stated - 1024
    if demuxer == "wav" and head.startswith(b"RF64"):
        return size < int.from_bytes(head[20:28], "little") - 1024
    if demuxer == "asf":
        return size < int.from_bytes(head.partition(_ASF_FILE_PROPERTIES)[2][24:32], "little") - 1024
    xing = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", head[:256], re.DOTALL)
    return demuxer == "mp3" and xing is not None and size < 0.95 * int.from_bytes(xing[1], "big")


def _frames(path: str | Path, container: Any, stream: Any) -> Iterator[Any]:
    """Decoded frames. Tags and stray bytes among the packets are common, so a few may fail."""
    import av

    lost_s = 0.0
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            lost_s += float((packet.duration or 0) * stream.time_base)
            if lost_s > _SLACK_S / 2:
                raise _corrupt(path, "parts of its sound are damaged") from None


def _blocks(path: str | Path, info: AudioInfo, first_s: int, last_s: int) -> Iterator[np.ndarray]:
    """The samples between two times at the file's own rate, in float32 blocks of shape (samples, channels)."""
    import av

    with _sound_track(path) as (container, stream):
        # A lossy decoder needs some packets to settle.
        lead_in_s = first_s - 2 * _SLACK_S if info.codec.startswith(_SEEKS_EXACTLY) else 0
        _seek(container, stream, lead_in_s)
        frames = _frames(path, container, stream)
        if (first := next(frames, None)) is None:
            return
        position = round(((first.time or 0) - _start_s(stream)) * info.sample_rate) if lead_in_s > 0 else 0
        start, end = first_s * info.sample_rate, last_s * info.sample_rate
        to_float = av.AudioResampler("flt", stream.codec_context.layout, info.sample_rate, frame_size=_BLOCK)
        for frame in chain([first], frames, [None]):
            for converted in to_float.resample(frame):
                block = converted.to_ndarray().reshape(-1, info.channels)
                if position + len(block) > start:
                    yield block[max(start - position, 0) : max(end - position, 0)]
                position += len(block)
                if position >= end:
                    return


def _mixture(blocks: Iterable[np.ndarray], channels: int) -> tuple[np.ndarray, bool]:
    """The weights that average the live channels in the loudest one's polarity, and whether any is dead."""
    products = np.zeros((channels, channels))
    for block in filter(len, blocks):
        centred = np.array(block.T, np.float64, order="C")
        centred -= centred.mean(axis=1, keepdims=True)
        products += centred @ centred.T
    power = products.diagonal()
    loudest = power.argmax()
    live = ~(power < power[loudest] * 10 ** (-DEAD_DB / 10))
    inverted = products[loudest] < -0.3 * np.sqrt(power * power[loudest])
    return (np.where(inverted, -1, 1) * live / live.sum()).astype(np.float32), not live.all()


def _mix_and_resample(
    blocks: Iterable[np.ndarray], weights: np.ndarray, rate: int, seconds: int
) -> tuple[np.ndarray, np.ndarray]:
    """One channel at `RATE`, and the clipped share of each 10 ms of the channels that went into it."""
    import soxr

    resampler = soxr.ResampleStream(rate, RATE, 1) if rate != RATE else None
    signal, clipped = np.empty((seconds + 1) * RATE, np.float32), np.zeros(seconds * TICKS_PER_S)
    used = np.flatnonzero(weights)
    read = written = 0
    for block in chain(filter(len, blocks), [np.zeros((0, len(weights)), np.float32)]):
        if max(block.max(initial=0), -block.min(initial=0)) >= FULL_SCALE:
            rows, _ = np.nonzero(np.abs(block[:, used]) >= FULL_SCALE)
            np.add.at(clipped, (read + rows) * TICKS_PER_S // rate, TICKS_PER_S / rate / len(used))
        read += len(block)
        mono = block @ weights if len(weights) > 1 else block[:, 0]
        if resampler:
            mono = resampler.resample_chunk(mono, last=not len(block))
        signal[written : written + len(mono)] = mono
        written += len(mono)
    return signal[:written], clipped
