"""Where a store can be written."""

import re

from cogspeech.core.errors import CogspeechError
from cogspeech.core.workspace import Workspace

# DuckDB takes a ? for the start of a URL's query, and would put its log of changes outside the workspace.
UNUSABLE = {"a question mark": r"\?", "bytes that are not UTF-8": r"[\udc80-\udcff]"}


def check_location(workspace: Workspace) -> None:
    """Refuse a folder in which DuckDB cannot write."""
    for fault, pattern in UNUSABLE.items():
        if re.search(pattern, str(workspace.root)):
            raise CogspeechError(
                f"The path {workspace.root} holds {fault}, and DuckDB cannot write to such a path. "
                "Rename that folder, or choose another."
            )
