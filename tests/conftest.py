import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def open_data():
    """The folder of open data sets; tests that need it skip without it."""
    folder = Path(os.environ.get("COGSPEECH_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()
    if not folder.is_dir():
        pytest.skip("set COGSPEECH_DATA to the folder of open data sets")
    return folder
