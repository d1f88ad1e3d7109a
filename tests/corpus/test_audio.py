import wave
from pathlib import Path

import av
import numpy as np
import pytest

from cogspeech.core.errors import InputError
from cogspeech.corpus import audio
from cogspeech.corpus.audio import RATE, decode, probe
from tests.corpus.sound_files import noise, tone, write

FORMATS = [
    ("wav", "pcm_u8", 11025),
    ("wav", "pcm_s16le", 44100),
    ("wav", "pcm_s24le", 96000),
    ("wav", "pcm_f32le", 16000),
    ("wav", "pcm_mulaw", 8000),
    ("wav", "adpcm_ima_wav", 22050),
    ("aiff", "pcm_s16be", 22050),
    ("flac", "flac", 48000),
    ("mp3", "libmp3lame", 44100),
    ("m4a", "aac", 44100),
    ("aac", "aac", 32000),
    ("ogg", "libopus", 48000),
    ("webm", "libopus", 48000),
    ("wma", "wmav2", 44100),
]


def refusal(path, read=probe):
    with pytest.raises(InputError) as caught:
        read(path)
    return caught.value.problem


def middle(signal):
    return signal[RATE // 2 : -RATE // 2]


@pytest.mark.parametrize(("suffix", "codec", "rate"), FORMATS)
def test_each_format_gives_the_same_tone_whatever_the_file_is_called(tmp_path, suffix, codec, rate):
    signal = tone(8, rate)
    signal[: 5 * rate + rate // 2] *= 0.1
    path = Path(write(tmp_path / f"a.{suffix}", signal, rate, codec)).rename(tmp_path / "10:30 é%d.mp3")
    info, whole, part = probe(path), decode(path).signal, decode(path, start_s=5.2, end_s=6.9)

    assert (info.sample_rate, info.channels, whole.dtype) == (rate, 1, np.float32)
    assert info.duration_s == pytest.approx(8, abs=0.12) and len(whole) / RATE == pytest.approx(8, abs=0.12)
    assert whole[6 * RATE : 7 * RATE].std() == pytest.approx(0.5 / np.sqrt(2), rel=0.05)
    assert np.abs(np.fft.rfft(whole[6 * RATE : 7 * RATE])).argmax() == 440
    assert (part.start_s, len(part.signal)) == (5, 2 * RATE)
    rise_in_whole, rise_in_part = (np.argmax(np.abs(x) > 0.3) / RATE for x in (whole, part.signal))
    assert rise_in_part + 5 == pytest.approx(rise_in_whole, abs=0.01)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv"])
def test_a_video_that_outlasts_its_sound_is_read(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", tone(3, 44100), 44100, "aac", video_s=8)
    assert probe(path).duration_s == pytest.approx(3, abs=0.1)
    assert middle(decode(path).signal).std() == pytest.approx(0.5 / np.sqrt(2), rel=0.05)


def test_a_browser_recording_with_no_stated_length_is_read(tmp_path):
    path = write(tmp_path / "a.webm", tone(3, 48000), 48000, "libopus", options={"live": "1"})
    assert probe(path).duration_s == pytest.approx(3, abs=0.1)
    assert len(decode(path).signal) / RATE == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("stated", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_header_with_no_length_is_read(tmp_path, stated):
    path = Path(write(tmp_path / "a.wav", tone(3), codec="pcm_s16le"))
    content = bytearray(path.read_bytes())
    for at in (4, content.index(b"data") + 4):
        content[at : at + 4] = stated.to_bytes(4, "little")
    path.write_bytes(content)
    assert probe(path).duration_s == 3
    np.testing.assert_allclose(decode(path).signal, tone(3), atol=1e-4)


@pytest.mark.parametrize("kept_bytes", [0, 1 << 30])
@pytest.mark.parametrize(
    ("gains", "dead"), [((1, 1), False), ((1, 0), True), ((0, 1), True), ((1, -1), False), ((0, 0, 1, *[0] * 5), True)]
)
def test_identical_dead_and_inverted_channels_give_the_one_signal(tmp_path, monkeypatch, gains, dead, kept_bytes):
    monkeypatch.setattr(audio, "_KEPT_BYTES", kept_bytes)
    decoded = decode(write(tmp_path / "a.wav", np.outer(tone(2), gains) + noise(2, 1e-5)[:, None]))
    np.testing.assert_allclose(np.abs(decoded.signal), np.abs(tone(2)), atol=1e-4)
    assert decoded.dead_channel == dead


def test_a_named_channel_is_taken_alone(tmp_path):
    left, right = tone(1), tone(1, hertz=300)
    path = write(tmp_path / "a.wav", np.column_stack([left, right]))
    np.testing.assert_array_equal(decode(path, 2).signal, right)
    np.testing.assert_allclose(decode(path).signal, (left + right) / 2, atol=1e-6)
    assert refusal(path, lambda path: decode(path, 3)).kind == "bad_channel"


def test_sixteen_bit_values_in_a_float_file_are_scaled(tmp_path):
    decoded = decode(write(tmp_path / "a.wav", tone(1) * 32768))
    np.testing.assert_array_equal(decoded.signal, tone(1))
    assert not decoded.clipped.any()


def test_the_recorder_is_taken_from_the_tags(tmp_path):
    assert (
        probe(write(tmp_path / "a.flac", tone(1), codec="flac", tags={"encoded_by": "ZOOM H4n"})).device == "ZOOM H4n"
    )


@pytest.mark.parametrize(
    ("suffix", "codec", "options"),
    [
        ("wav", "pcm_s16le", None),
        ("wav", "pcm_s16le", {"rf64": "always"}),
        ("flac", "flac", None),
        ("mp3", "libmp3lame", None),
        ("m4a", "aac", None),
        ("m4a", "aac", {"movflags": "faststart"}),
        ("webm", "libopus", None),
        ("wma", "wmav2", None),
    ],
)
def test_a_cut_off_file_is_refused(tmp_path, suffix, codec, options):
    path = Path(write(tmp_path / f"a.{suffix}", noise(18, 0.1), 48000, codec, options=options))
    assert probe(path).duration_s == pytest.approx(6, abs=0.1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    assert refusal(path).kind == "corrupt_audio"


@pytest.mark.parametrize("suffix", ["wav", "mp3", "flac", "m4a"])
@pytest.mark.parametrize(
    "content",
    [b"not a recording\n" * 500, bytes(5000), np.random.default_rng(0).bytes(20000)],
    ids=["text", "0", "any"],
)
def test_other_content_is_refused(tmp_path, suffix, content):
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(content)
    assert refusal(path).kind == "corrupt_audio"


def test_missing_empty_and_soundless_files_are_named_as_such(tmp_path):
    path = tmp_path / "a.wav"
    assert refusal(path).kind == "missing_file"
    path.touch()
    assert refusal(path).kind == "empty_file"
    with wave.open(str(path), "w") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
    assert refusal(path).kind == "empty_file"
    with av.open(str(tmp_path / "a.mp4"), "w") as file:
        video = file.add_stream("mpeg4", rate=5, width=16, height=16)
        file.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))) + video.encode())
    assert refusal(tmp_path / "a.mp4").kind == "no_sound"


def test_a_playlist_is_not_followed(tmp_path):
    write(tmp_path / "real.wav", tone(1))
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile real.wav\n")
    assert refusal(tmp_path / "a.wav").kind == "corrupt_audio"


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    assert refusal(write(tmp_path / "a.wav", np.r_[tone(1), np.nan]), decode).kind == "corrupt_audio"


def test_a_recording_past_the_limit_is_refused(tmp_path):
    path = write(tmp_path / "a.wav", np.zeros(5 * 3600 * 10), 10, "pcm_u8")
    assert "5.0 hours; the limit is 4" in refusal(path).message


@pytest.mark.parametrize(
    ("suffix", "codec"), [("wav", "pcm_s16le"), ("mp3", "libmp3lame"), ("flac", "flac"), ("m4a", "aac")]
)
def test_damage_anywhere_gives_a_signal_or_an_input_error(tmp_path, suffix, codec):
    path = Path(write(tmp_path / f"a.{suffix}", noise(2, 0.1), codec=codec))
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for at in [*range(0, 80, 4), *random.integers(len(whole), size=10), *range(len(whole) - 900, len(whole), 60)]:
        path.write_bytes(whole[:at] + random.bytes(2) + whole[at + 2 :])
        try:
            assert np.abs(decode(path).signal).max(initial=0) <= 1
        except InputError as error:
            assert error.problem.message.endswith(".")


def test_float_wav_equals_scipys_reading(open_data):
    from scipy.io import wavfile

    path = open_data / "audio_ami" / "dev00.wav"
    np.testing.assert_array_equal(decode(path).signal, wavfile.read(path)[1])
