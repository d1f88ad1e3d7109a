"""Seconds of the Python, SQL and Feast interfaces, after the imports: ``python -m benchmarks.interfaces DIR``."""

import sys
import time
from functools import partial

import pandas as pd
from feast import FeatureStore

from cogspeech import Cohort


def time_interfaces(cohort: Cohort, families: tuple[str, ...] = ("lexical",)) -> None:
    request = cohort.sql("SELECT visit_id, task FROM samples").assign(event_timestamp=pd.Timestamp.now("UTC"))
    store = FeatureStore(repo_path=str(cohort.workspace.feature_repo))
    service = store.get_feature_service("ad-default-1")
    calls = {f"Cohort.sql, {family}": partial(cohort.sql, f"FROM features.{family}") for family in families}
    for name, call in (
        calls
        | {
            "Cohort.sql, predictions": partial(cohort.sql, "FROM predictions"),
            "Cohort.dataset": cohort.dataset,
            "Feast, a model's service": lambda: store.get_historical_features(request, service, True).to_df(),
            "Feast, the same for one visit": lambda: store.get_historical_features(request[:1], service, True).to_df(),
        }
    ).items():
        started = time.perf_counter()
        call()
        print(f"{name}: {time.perf_counter() - started:.2f} s", flush=True)


if __name__ == "__main__":
    time_interfaces(Cohort(sys.argv[1]))
