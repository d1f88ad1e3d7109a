"""The point-in-time join."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa

from cogspeech.store.database import Database, quoted, script
from cogspeech.store.served import ServedView

BATCH_VALUES = 1_000_000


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
    unmatched = np.ones(rows, bool)

    def scatter(batch: pa.RecordBatch) -> None:
        values, found = batch["result"].flatten().to_numpy(zero_copy_only=False), batch["row_number"].to_numpy()
        matrix[found], unmatched[found] = values.reshape(-1, len(places))[:, picked], False

    database.execute(f"CREATE OR REPLACE TEMP TABLE matches AS {matches}")
    query = f"SELECT row_number, result FROM {view.values_table} JOIN matches USING (input_hash)"
    with ThreadPoolExecutor(1) as thread:  # one batch is copied while DuckDB reads the next
        copying: Future[None] = thread.submit(lambda: None)
        for batch in database.batches(query, rows=BATCH_VALUES // len(places) + 1):
            copying.result()
            copying = thread.submit(scatter, batch)
        copying.result()
    matrix[unmatched] = np.nan
    return pd.DataFrame(matrix, columns=list(names), copy=False)
