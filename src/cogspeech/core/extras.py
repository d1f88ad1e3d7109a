"""The optional parts of the package."""

from importlib.util import find_spec

from cogspeech.core.errors import CogspeechError

_MODULES_OF_EXTRAS = {"neural": ("torch", "transformers"), "asr": ("faster_whisper",), "opensmile": ("opensmile",)}


def has_extra(extra: str | None) -> bool:
    """Whether an optional part of the package is installed."""
    return all(map(find_spec, _MODULES_OF_EXTRAS.get(extra or "", ())))


def require_extra(extra: str | None, user: str) -> None:
    if not has_extra(extra):
        raise CogspeechError(f'{user} needs the {extra} extra. Run `pip install ".[{extra}]"` in the cogspeech folder.')
