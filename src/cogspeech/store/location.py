"""Where a store can be written."""

from cogspeech.core.errors import CogspeechError
from cogspeech.core.workspace import Workspace


def check_location(workspace: Workspace) -> None:
    """DuckDB takes a ``?`` for the start of a URL's query, and would put its log of changes outside the workspace."""
    if "?" in str(workspace.root):
        raise CogspeechError(
            f"The path {workspace.root} holds a question mark, and DuckDB cannot write to such a path. "
            "Rename that folder, or choose another."
        )
