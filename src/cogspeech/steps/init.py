"""Making a workspace."""

from cogspeech.core.errors import CogspeechError
from cogspeech.core.settings.file import settings_template
from cogspeech.core.workspace import Workspace
from cogspeech.feature_repo.scaffold import write_feature_repo
from cogspeech.features.selection import standing_versions
from cogspeech.steps.session import open_session
from cogspeech.store.features import register


def init(workspace: Workspace) -> None:
    """Make what a workspace lacks, and change nothing that it has."""
    try:
        workspace.root.mkdir(parents=True, exist_ok=True)
        workspace.root.chmod(0o700)
        if not workspace.settings_file.exists():
            workspace.settings_file.write_text(settings_template(), encoding="utf-8")
        write_feature_repo(workspace)
    except OSError as error:
        raise CogspeechError(
            f"{workspace.root} cannot be made a workspace ({error.strerror}). Choose a folder of your own."
        ) from None
    with open_session(workspace, "init") as session:
        register(session.store, standing_versions(session.settings))
