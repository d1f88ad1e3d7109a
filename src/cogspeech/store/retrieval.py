"""The point-in-time join."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa

from cogspeech.store.database import Database, quoted, script
from cogspeech.store.served import ServedView

BATCH_VALUES = 1_000_000
THREADS = min(os.cpu_count() or 1, 4)  # each holds 2,048 rows of values, several times over


def as_known(
    database: Database, keys: pd.DataFrame, times: pd.Series, view: ServedView, names: Sequence[str]
) -> pd.DataFrame:
    """The named features of a view for each row of `keys`, as they were known at its time, else missing."""
    request = pa.table(
        {
            "row_number": np.arange(len(keys)),
            "asked_at": pd.to_datetime(times, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]"),
        }
        | {
            key: pa.array(keys[column], from_pandas=True).cast(pa.string())
            for key, column in zip(view.keys, keys, strict=True)
        }
    )
    columns = ["input_hash"] if view.values_table else names
    matches = script("point_in_time").format(
        columns=", ".join(f"history.{quoted(name)}" for name in columns), history=view.query, keys=", ".join(view.keys)
    )
    with database.holding("request", request):
        if view.values_table:
            return _unpacked(database, matches, view, names, len(keys))
        every_row = (
            f"FROM (SELECT row_number FROM request) LEFT JOIN ({matches}) USING (row_number) ORDER BY row_number"
        )
        return database.batches(every_row).read_all().drop_columns("row_number").to_pandas()


def side_by_side(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The columns of all the frames, without a copy. Left to itself, pandas would copy them twice into one array."""
    with pd.option_context("mode.copy_on_write", True):
        return pd.concat(frames, axis=1)


def _unpacked(database: Database, matches: str, view: ServedView, names: Sequence[str], rows: int) -> pd.DataFrame:
    """Scatter arrays of values into one matrix; naming thousands of columns in SQL would take far longer."""
    places = {name: place for place, name in enumerate(view.columns)}
    picked = slice(None) if list(names) == list(places) else [places[name] for name in names]
    matrix = np.empty((rows, len(names)), np.float32 if view.columns[names[0]] == "FLOAT" else np.float64)
    batch_rows = BATCH_VALUES // len(places) + 1

    def fill(part: pa.Table) -> None:
        first, last = part["place"][0], part["place"][-1]
        query = f"""SELECT row_number, result FROM {view.values_table} stored JOIN part ON stored.rowid = place
            WHERE stored.rowid BETWEEN {first} AND {last}"""
        with database.cursor() as own, own.holding("part", part):
            for batch in own.batches(query, batch_rows):
                values = batch["result"].flatten().to_numpy(zero_copy_only=False).reshape(-1, len(places))
                matrix[batch["row_number"].to_numpy()] = values[:, picked]

    found = database.batches(
        f"""SELECT row_number, stored.rowid AS place FROM ({matches}) JOIN {view.values_table} stored USING (input_hash)
        ORDER BY place"""
    ).read_all()
    # DuckDB reads up to 122,880 rows of a table in one thread, however wide they are, so the rows are shared out here.
    size = max(-(-len(found) // THREADS), batch_rows)
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(fill, [found.slice(start, size) for start in range(0, len(found), size)]))
    matrix[np.isin(np.arange(rows), found["row_number"], invert=True)] = np.nan
    return pd.DataFrame(matrix, columns=list(names), copy=False)
