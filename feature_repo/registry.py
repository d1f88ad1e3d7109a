"""Feast's registry, read from the store itself, so that it is published by the same rename and is never stale."""

from pathlib import Path
from uuid import uuid4

from feast.infra.registry.file import FileRegistryStore
from feast.protos.feast.core.Registry_pb2 import Registry
from feast.repo_config import RegistryConfig

from cogspeech.core.workspace import Workspace
from cogspeech.feature_repo.definitions import OWNER, derive_registry
from cogspeech.store.database import reading
from cogspeech.store.offline import CohortSource


class CohortRegistryStore(FileRegistryStore):
    """The store's objects, together with those that users apply, which are kept in Feast's usual file."""

    def __init__(self, registry_config: RegistryConfig, repo_path: Path) -> None:
        super().__init__(registry_config, repo_path)
        self._database = Workspace(Path(repo_path).resolve().parent).database
        self._cached: tuple[object, Registry] | None = None

    def get_registry_proto(self) -> Registry:
        files = [path.stat() for path in (self._database, self._filepath) if path.exists()]
        stamp = [(file.st_ino, file.st_mtime_ns) for file in files]
        if self._cached is None or self._cached[0] != stamp:  # Feast asks again for each view of a request
            self._cached = stamp, self._derive()
        return self._cached[1]

    def _derive(self) -> Registry:
        with reading(self._database) as database:
            registry = derive_registry(database)
        if self._filepath.exists():
            registry.MergeFrom(super().get_registry_proto())
        registry.version_id = str(uuid4())  # Feast keys its caches on it
        return registry

    def update_registry_proto(self, registry_proto: Registry) -> None:
        registry_proto.version_id = str(uuid4())
        own = Registry()
        own.CopyFrom(registry_proto)
        own.ClearField("projects")
        for messages in (own.entities, own.feature_views, own.feature_services):
            for message in [message for message in messages if message.spec.owner == OWNER]:
                messages.remove(message)
        for source in [
            source for source in own.data_sources if source.data_source_class_type.endswith(CohortSource.__name__)
        ]:
            own.data_sources.remove(source)
        super().update_registry_proto(own)
