"""Repeat Berisha et al. (2015) on the news conferences: ``python -m benchmarks.news DATA``."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.cohorts import write_news_manifest
from cogspeech import Cohort
from cogspeech.core.files import shipped

SETTINGS = '[transcripts]\nparticipant = ["President Bush"]\n'


def trends(data: Path, answers_only: bool) -> pd.DataFrame:
    """The example query's result. Each file's first line is the prepared opening statement."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        copy = shutil.copytree(data / "news_conferences", folder / "news_conferences", copy_function=shutil.copyfile)
        for file in copy.rglob("*.txt") if answers_only else ():
            file.write_text(file.read_text().partition("\n")[2])
        cohort = Cohort(folder / "workspace").init()
        cohort.workspace.settings_file.write_text(SETTINGS)
        cohort.ingest(write_news_manifest(folder, folder))
        found = cohort.sql(shipped("sql", "examples", "word_trends.sql").read_text())
    freedom = found["samples"] - 2
    return found.assign(p=2 * stats.t.sf(found["r"].abs() * np.sqrt(freedom / (1 - found["r"] ** 2)), freedom))


if __name__ == "__main__":
    for title, answers_only in (("Answers only", True), ("With the opening statement", False)):
        print(title, trends(Path(sys.argv[1]), answers_only).round(3).to_string(index=False), sep="\n")
