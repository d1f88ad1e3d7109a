"""Searching all that a folder holds, under every kind of packing that cogspeech uses."""

import io
import zipfile

import duckdb
import pyarrow.parquet as pq


def traces(folder, *needles, skip=None):
    """The places under a folder that hold any of these texts, in any letter case."""
    encoded = [
        needle.lower().encode(encoding) for needle in needles for encoding in ("utf-8", "utf-16-le", "utf-32-le")
    ]
    return [
        place
        for path in sorted(folder.rglob("*"))
        if not (skip and path.is_relative_to(skip))
        for place, content in _contents(path, str(path.relative_to(folder)))
        if any(needle in content.lower() for needle in encoded)
    ]


def _contents(path, name):
    yield f"the name {name}", name.encode()
    if path.is_file():
        yield from _unpacked(name, path.read_bytes())
    if path.suffix == ".duckdb":
        with duckdb.connect(str(path), read_only=True) as database:
            for schema, table in database.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall():
                yield f"{name}:{table}", repr(database.sql(f'FROM "{schema}"."{table}"').fetchall()).encode()


def _unpacked(name, content):
    yield name, content
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        yield f"{name}:values", repr(pq.read_table(io.BytesIO(content)).to_pylist()).encode()
    elif zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from _unpacked(f"{name}:{member}", archive.read(member))
