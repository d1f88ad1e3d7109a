"""A Prefect flow that does nothing, on Prefect's own temporary server: ``empty_flow.py HOME``."""

import os
import sys

os.environ.update(PREFECT_HOME=sys.argv[1], PREFECT_SERVER_ANALYTICS_ENABLED="false", DO_NOT_TRACK="1")

from prefect import flow


@flow
def empty() -> None:
    pass


empty()
