"""The files of a workspace's feature_repo/."""

from cogspeech.core.workspace import Workspace

FILES = {
    "feature_store.yaml": """\
project: cogspeech
provider: local
registry:
  registry_store_type: cogspeech.feature_repo.registry.CohortRegistryStore
  path: registry.db  # holds only objects of your own; cogspeech's are read from the store
  cache_ttl_seconds: 1
offline_store:
  type: cogspeech.store.offline.CohortOfflineStore
  path: ../cohort.duckdb
online_store: null
entity_key_serialization_version: 3
""",
    "cohort_views.py": '''\
"""The store's entities, views and services, for `feast apply`. Put definitions of your own in other files."""

from pathlib import Path

from cogspeech.feature_repo.definitions import store_objects

globals().update(store_objects(Path(__file__).resolve().parent))
''',
}


def write_feature_repo(workspace: Workspace) -> None:
    """Write the files that are missing."""
    workspace.feature_repo.mkdir(exist_ok=True)
    for name, text in FILES.items():
        if not (workspace.feature_repo / name).exists():
            (workspace.feature_repo / name).write_text(text)
