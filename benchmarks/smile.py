"""CPU time of the openSMILE families beside opensmile.process_files: python -m benchmarks.smile DATA

Each side is one whole process, start-up included. Ours also decodes, resamples and detects speech.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.conversations import write_wav
from cogspeech.corpus.audio import decode

SETS = {
    "egemaps": "eGeMAPSv02",
    "compare16": "ComParE_2016",
    "emobase": "emobase",
    **{f"is{year:02}": f"IS{year:02}" for year in range(9, 14)},
}
PEER = """
import sys, opensmile
for name in sys.argv[1].split():
    opensmile.Smile(opensmile.FeatureSet[name]).process_files(sys.argv[2:])
"""
OURS = """
import sys
from cogspeech.core.records import Recording, Sample
from cogspeech.features.family import Analysis
from cogspeech.features.registry import get_family
names = tuple(sys.argv[1].split())
for path in sys.argv[2:]:
    analysis = Analysis(Sample(recording=Recording(path)), wanted=names)
    for family in map(get_family, names):
        family.columns({}), family.compute(analysis, {})
"""


def cpu_seconds(script: str, names: list[str], paths: list[str]) -> float:
    before = os.times()
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script, " ".join(names), *paths], check=True, env=one_thread)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeat", type=int, default=1, help="passes over the 13 minutes; 5 makes an hour")
    arguments = parser.parse_args()
    mp3s = sorted(map(str, (arguments.data / "audio_speech_accent").glob("*.mp3")))
    pair = ["egemaps", "compare16"]
    print("| Work | opensmile | cogspeech | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        wavs = [write_wav(Path(folder, f"{Path(path).stem}.wav"), decode(path).signal) for path in mp3s]
        for work, names, paths in (
            ("eGeMAPS and ComParE, 44.1 kHz mp3", pair, mp3s),
            ("eGeMAPS and ComParE, 16 kHz wav", pair, wavs),
            ("all eight sets, 44.1 kHz mp3", list(SETS), mp3s),
        ):
            peer = cpu_seconds(PEER, [SETS[name] for name in names], paths * arguments.repeat)
            ours = cpu_seconds(OURS, names, paths * arguments.repeat)
            print(f"| {work} | {peer:.1f} s | {ours:.1f} s | {peer / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
