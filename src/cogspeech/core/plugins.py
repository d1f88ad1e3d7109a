"""Things that are found by name: ours, and those that other packages register through entry points."""

from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from cogspeech.core.errors import CogspeechError, unknown_name


class Registry:
    """Objects that are imported when they are asked for. Another package cannot take one of our names.

    Parameters
    ----------
    kind : str
        What messages call one.
    group : str
        The entry point group.
    package, built_in : str, dict
        Ours: for each name, ``"module:OBJECT"`` within the package.
    """

    def __init__(self, kind: str, group: str, package: str, built_in: Mapping[str, str]) -> None:
        self.kind, self.group = kind, group
        self.ours = {name: f"{package}.{where}" for name, where in built_in.items()}

    @cached_property
    def locations(self) -> dict[str, str]:
        theirs = {point.name: point.value for point in entry_points(group=self.group) if point.name not in self.ours}
        return self.ours | theirs

    def load(self, name: str) -> Any:
        if name in self.ours:
            return resolve_name(self.ours[name])
        if name not in self.locations:
            raise unknown_name(self.kind, name, self.locations)
        try:
            found = resolve_name(self.locations[name])
        except (ImportError, AttributeError) as error:
            raise CogspeechError(
                f"The {self.kind} {name} cannot be imported from {self.locations[name]} ({error}). "
                "Mend or uninstall the package that registers it."
            ) from None
        # Stored models and features are found again by their own name.
        if getattr(found, "name", None) != name:
            raise CogspeechError(
                f"{self.locations[name]} is registered as {name}, but is no {self.kind} of that name. "
                f"Give the entry point and the {self.kind} the same name."
            )
        return found
