"""Make a repository for a stock Feast store over a Parquet file: ``stock_repository.py REPO duckdb|dask FILE``."""

import sys
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from feast import Entity, FeatureStore, FeatureView, Field, FileSource, ValueType
from feast.data_format import ParquetFormat
from feast.types import Float32, Float64

repository, kind, file = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
repository.mkdir(exist_ok=True)
(repository / "feature_store.yaml").write_text(
    f"project: stock\nprovider: local\nregistry: registry.db\noffline_store:\n  type: {kind}\n"
    "online_store: null\nentity_key_serialization_version: 3\n"
)
entities = [Entity(name=name, value_type=ValueType.STRING) for name in ("visit_id", "task")]
types = {pa.float32(): Float32, pa.float64(): Float64}
schema = [Field(name=column.name, dtype=types[column.type]) for column in pq.read_schema(file) if column.type in types]
source = FileSource(path=file, timestamp_field="known_at", file_format=ParquetFormat())
view = FeatureView(name="generated", entities=entities, schema=schema, source=source, ttl=timedelta(0), online=False)
FeatureStore(repo_path=str(repository)).apply([*entities, view])
