"""Running openSMILE through the C interface that the opensmile package ships."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from cogspeech.features.audio.smile_config import WAVE, config_text, package_folder

BLOCK = 1 << 18  # samples handed over at a time


@cache
def _binding() -> Any:
    """The package's ctypes module alone. The rest of the package takes a second to import."""
    spec = spec_from_file_location("_opensmile_binding", package_folder() / "lib.py")
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.bytes = lambda text, encoding: os.fsencode(text)  # type: ignore[attr-defined]  # it would insist on ASCII paths
    return module


@contextmanager
def _smile(names: tuple[str, ...], samples: int) -> Iterator[Any]:
    smile = _binding().OpenSMILE()
    try:
        with TemporaryDirectory() as folder:
            config = Path(folder, "sets.conf")
            config.write_text(config_text(names, samples))
            smile.initialize(str(config), {}, loglevel=0)
        yield smile
    finally:
        smile.free()


@cache
def feature_names(name: str) -> tuple[str, ...]:
    """openSMILE's own names for the values of a set."""
    with _smile((name,), 0) as smile:
        count = smile.external_sink_get_num_elements(name)
        return tuple(smile.external_sink_get_element_name(name, index) for index in range(count))


def functionals(names: tuple[str, ...], cuts: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """The values of several sets for 16 kHz cuts of sound laid end to end.

    Samples become 16-bit as in the opensmile package, except that 1.0 stays at the top and does not wrap to -1.
    """
    found: dict[str, np.ndarray] = {}
    with _smile(names, sum(map(len, cuts))) as smile:
        for name in names:
            smile.external_sink_set_callback(name, lambda values, name=name: found.setdefault(name, values.copy()))
        for cut in cuts:
            for start in range(0, len(cut), BLOCK):
                samples = np.minimum(cut[start : start + BLOCK] * 32768, 32767).astype("<i2")
                if not smile.external_audio_source_write_data(WAVE, samples.tobytes()):
                    raise MemoryError("openSMILE has no room for the recording")
        smile.external_audio_source_set_eoi(WAVE)
        smile.run()
    return found
