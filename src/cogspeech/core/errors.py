"""Errors that are meant for the user, and so are shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

from cogspeech.core.records import Problem


class CogspeechError(Exception):
    """The work cannot be done. The message gives the cause and the step to take."""


class UsageError(CogspeechError):
    """The call itself is wrong, such as an unknown recipe or a malformed date."""


class InputError(CogspeechError):
    """One file or row cannot be used. Callers set it aside as a problem and go on with the rest.

    Parameters
    ----------
    path : path
        The file at fault.
    kind : str
        A short snake_case class of fault, such as ``missing_file`` or ``bad_value``.
    message : str
        The cause and then the fix, in whole sentences, without the path or the line.
    line : int, optional
        The line or row, counted from 1.
    """

    def __init__(self, path: str | PathLike[str], kind: str, message: str, line: int | None = None) -> None:
        super().__init__(path, kind, message, line)
        self.problem = Problem(str(path), line, kind, message)

    def __str__(self) -> str:
        return str(self.problem)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    if near := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {near[0]}?"
    return f"Choose from: {', '.join(names)}." if names else "There is none yet."


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UsageError:
    return UsageError(f"There is no {kind} named {name!r}. {suggestion(name, known)}")
