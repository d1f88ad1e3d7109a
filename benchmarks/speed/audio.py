"""`extract` of the openSMILE sets beside the opensmile package, on the Speech Accent Archive's recordings."""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from benchmarks.speed.harness import Bench, Case
from benchmarks.speed.inputs import Inputs
from cogspeech.corpus.audio import RATE, decode, probe

SETS = {
    "egemaps": "eGeMAPSv02",
    "compare16": "ComParE_2016",
    "emobase": "emobase",
    **{f"is{year:02}": f"IS{year:02}" for year in range(9, 14)},
}
PAIR = ("egemaps", "compare16")


def copy_once(mp3s: Sequence[Path], folder: Path) -> None:
    for path in mp3s:
        shutil.copyfile(path, folder / path.name)


def copy_for_an_hour(mp3s: Sequence[Path], folder: Path) -> None:
    """The recordings recur under new names. Neither side keeps anything from one file for the next."""
    seconds = 0.0
    for number, path in enumerate(cycle(mp3s)):
        shutil.copyfile(path, folder / f"{number:03}_{path.name}")
        if (seconds := seconds + probe(path).duration_s) >= 3600:
            return


def write_wavs(mp3s: Sequence[Path], folder: Path) -> None:
    for path in mp3s:
        wavfile.write(folder / f"{path.stem}.wav", RATE, np.rint(decode(path).signal * 32767).astype(np.int16))


def cases(bench: Bench) -> Iterator[Case]:
    mp3s = sorted((bench.data / "audio_speech_accent").glob("*.mp3"))
    short = Inputs(bench, "mp3s_13_minutes", partial(copy_once, mp3s))
    hour = Inputs(bench, "mp3s_hour", partial(copy_for_an_hour, mp3s))
    wavs = Inputs(bench, "wavs_13_minutes", partial(write_wavs, mp3s))

    def beside_opensmile(work: str, inputs: Inputs, names: Sequence[str], target: float | None, *options: str) -> Case:
        peer = inputs.peer("opensmile_sets.py", bench.scratch / "peer.csv", *(SETS[name] for name in names), *options)
        return Case(work, inputs.extract(names), {" ".join(["opensmile", *options]): peer}, target, repeats=1)

    yield beside_opensmile("eGeMAPS and ComParE, 13 minutes of 44.1 kHz mp3", short, PAIR, 2)._replace(repeats=3)
    yield beside_opensmile("eGeMAPS and ComParE, an hour of 44.1 kHz mp3", hour, PAIR, 3)
    yield beside_opensmile("eGeMAPS and ComParE, 13 minutes of 16 kHz wav", wavs, PAIR, None)
    yield beside_opensmile("eGeMAPS and ComParE, 13 minutes of mp3, both resampling", short, PAIR, None, "--resample")
    yield beside_opensmile("All eight openSMILE sets, an hour of 44.1 kHz mp3", hour, list(SETS), 3.5)
    alone = {"one worker": hour.extract(PAIR, workers=1)}
    yield Case("Two workers: eGeMAPS and ComParE, an hour", hour.extract(PAIR), alone, 1.8, repeats=1)
