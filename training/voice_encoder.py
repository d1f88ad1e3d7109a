"""Rebuild data/voice_encoder.onnx from the speaker encoder of Resemblyzer (Apache-2.0, Resemble AI).

    pip install onnx torch transformers
    pip download --no-deps resemblyzer==0.1.4
    python -m training.voice_encoder Resemblyzer-0.1.4-py3-none-any.whl

The model takes power spectra of shape (frames, windows, 201) and gives one vector a window. The first LSTM layer stays
in float32, because its input is mel power and not its logarithm. The other two are quantised to 8 bits.
"""

import argparse
import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers.audio_utils import mel_filter_bank

from cogspeech.core.files import file_hash, shipped

WHEEL_SHA256 = "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"
BINS, MELS, WIDTH, LAYERS = 201, 40, 256, 3
NOTICE = (
    "voice_encoder.onnx holds the weights of Resemblyzer 0.1.4 (Corentin Jemine, Resemble AI),\n"
    "https://github.com/resemble-ai/Resemblyzer, converted to ONNX and partly quantised to 8 bits.\n\n"
)


def mel_filters() -> np.ndarray:
    return mel_filter_bank(BINS, MELS, 0, 8000, 16000, norm="slaney", mel_scale="slaney").astype(np.float32)


def build(state: dict[str, torch.Tensor]) -> onnx.ModelProto:
    def gates(name: str) -> np.ndarray:
        """PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell."""
        blocks = np.split(state[f"lstm.{name}"].numpy(), 4)
        return np.concatenate([blocks[index] for index in (0, 3, 1, 2)])[None]

    weights = {"mel": mel_filters(), "zero": np.array([0]), "one": np.array([1])}
    weights |= {"projection": state["linear.weight"].numpy().T, "offset": state["linear.bias"].numpy()}
    nodes = [helper.make_node("MatMul", ["power", "mel"], ["x0"])]
    for layer in range(LAYERS):
        weights[f"w{layer}"], weights[f"r{layer}"] = gates(f"weight_ih_l{layer}"), gates(f"weight_hh_l{layer}")
        weights[f"b{layer}"] = np.hstack([gates(f"bias_ih_l{layer}"), gates(f"bias_hh_l{layer}")])
        inputs, last = [f"{name}{layer}" for name in "xwrb"], layer == LAYERS - 1
        outputs = ["", "final"] if last else [f"y{layer}"]
        nodes.append(helper.make_node("LSTM", inputs, outputs, f"lstm{layer}", hidden_size=WIDTH))
        if not last:
            nodes.append(helper.make_node("Squeeze", [f"y{layer}", "one"], [f"x{layer + 1}"]))
    nodes += [
        helper.make_node("Squeeze", ["final", "zero"], ["summary"]),
        helper.make_node("Gemm", ["summary", "projection", "offset"], ["projected"]),
        helper.make_node("Relu", ["projected"], ["voice"]),
    ]
    graph = helper.make_graph(
        nodes,
        "voice_encoder",
        [helper.make_tensor_value_info("power", TensorProto.FLOAT, ["frames", "windows", BINS])],
        [helper.make_tensor_value_info("voice", TensorProto.FLOAT, ["windows", WIDTH])],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def check(state: dict[str, torch.Tensor], path: Path) -> float:
    """The lowest cosine between the converted model and the original, on synthetic speech."""
    import onnxruntime

    from cogspeech.corpus.synthetic.dialogue import make_dialogue
    from cogspeech.corpus.synthetic.people import make_visit
    from cogspeech.corpus.synthetic.synthesis import synthesise

    visit = make_visit(0, 0, 0)
    signal = torch.from_numpy(synthesise(visit, make_dialogue(visit)) / np.float32(32768))
    power = torch.stft(signal, 400, 160, window=torch.hann_window(400), return_complex=True).abs().T ** 2
    power = power[:2400].reshape(15, 160, BINS).transpose(0, 1).contiguous()
    lstm = torch.nn.LSTM(MELS, WIDTH, LAYERS).requires_grad_(False)
    lstm.load_state_dict({name.removeprefix("lstm."): value for name, value in state.items() if "lstm." in name})
    original = (lstm(power @ torch.from_numpy(mel_filters()))[0][-1] @ state["linear.weight"].T) + state["linear.bias"]
    [converted] = onnxruntime.InferenceSession(path).run(None, {"power": power.numpy()})
    return float(torch.cosine_similarity(original.relu(), torch.from_numpy(converted)).min())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel
    if file_hash(wheel) != WHEEL_SHA256:
        parser.error(f"{wheel} is not the wheel of Resemblyzer 0.1.4")
    with zipfile.ZipFile(wheel) as archive:
        checkpoint = io.BytesIO(archive.read("resemblyzer/pretrained.pt"))
        licence = archive.read("Resemblyzer-0.1.4.dist-info/LICENSE").decode().replace("\r\n", "\n")
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)["model_state"]
    target = shipped("data", "voice_encoder.onnx")
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(build(state), exact := Path(folder, "float.onnx"))
        # Unsigned weights, because signed ones saturate on processors that have AVX2 but not VNNI.
        quantize_dynamic(exact, target, ["LSTM"], True, weight_type=QuantType.QUInt8, nodes_to_exclude=["lstm0"])
    target.with_suffix(".LICENSE").write_text(NOTICE + licence)
    print(f"{target.stat().st_size / 1e6:.1f} MB; lowest cosine with the original {check(state, target):.4f}")


if __name__ == "__main__":
    main()
