"""The demo: a synthetic cohort, its first models, and a later night."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from cogspeech.core.errors import CogspeechError
from cogspeech.core.settings.file import load_settings, settings_template
from cogspeech.corpus.synthetic import add_visits, write_cohort
from cogspeech.flows.server import prefect_api

if TYPE_CHECKING:
    import pandas as pd

    from cogspeech.cohort.cohort import Cohort

log = logging.getLogger(__name__)
PEOPLE = 40
RETURNING = 6


def demo(cohort: Cohort) -> pd.DataFrame:
    """Run the demo in the cohort's folder. In the folder of an earlier demo, it runs one more night."""
    workspace = cohort.workspace
    folder = workspace.root / "synthetic"
    if folder.is_dir() and workspace.settings_file.is_file() and load_settings(workspace.settings_file).study.synthetic:
        cohort.init()
    elif workspace.root.exists() and (workspace.root.is_file() or any(workspace.root.iterdir())):
        raise CogspeechError(f"{workspace.root} is not empty. Name a new folder for the demo.")
    else:
        cohort.init()
        workspace.settings_file.write_text(settings_template().replace("# synthetic = false", "synthetic = true"))
        folder.mkdir()
    with prefect_api(workspace):
        if cohort.sql("FROM models").empty:
            log.info("1/4 Making a synthetic cohort: %d people with three yearly visits", PEOPLE)
            cohort.ingest(write_cohort(folder, people=PEOPLE))
            log.info("2/4 Computing features, and training an AD and an MMSE model")
            cohort.features()
            cohort.train()
            log.info("3/4 Scoring each visit with a model that never saw its participant")
            cohort.score()
        log.info("4/4 A later night: %d people come back, and only their new visits are scored", RETURNING)
        add_visits(folder, people=RETURNING)
        return cohort.run()
