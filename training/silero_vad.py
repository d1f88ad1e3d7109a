"""Copy the Silero voice-activity model and its MIT licence from its makers' wheel into the package.

    pip download --no-deps silero-vad==6.3
    python training/silero_vad.py silero_vad-6.3-py3-none-any.whl

The model is shipped because that package depends on torch, which running the model does not need.
"""

import argparse
from zipfile import ZipFile

from cogspeech.core.files import file_hash, shipped

WHEEL_SHA256 = "4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90"
MEMBERS = {
    "silero_vad/data/silero_vad_16k_sequence.onnx": "silero_vad.onnx",
    "silero_vad-6.3.dist-info/licenses/LICENSE": "silero_vad.LICENSE",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel")
    path = parser.parse_args().wheel
    if file_hash(path) != WHEEL_SHA256:
        parser.error(f"{path} is not the wheel of silero-vad 6.3")
    with ZipFile(path) as wheel:
        for member, name in MEMBERS.items():
            shipped("data", name).write_bytes(wheel.read(member))


if __name__ == "__main__":
    main()
