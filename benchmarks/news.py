"""Repeat Berisha et al. (2015) on the news conferences: ``python -m benchmarks.news DATA``."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import stats

from benchmarks.cohorts import write_news_manifest
from cogspeech import Cohort
from cogspeech.core.files import shipped

SETTINGS = '[transcripts]\nparticipant = ["President Bush"]\n'


def main(data: Path) -> None:
    with TemporaryDirectory() as folder:
        cohort = Cohort(folder).init()
        cohort.workspace.settings_file.write_text(SETTINGS)
        cohort.ingest(write_news_manifest(data, Path(folder)))
        print(cohort.sql("SELECT participant_id, count(*) AS visits FROM visits GROUP BY 1").to_string(index=False))
        trends = cohort.sql(shipped("sql", "examples", "word_trends.sql").read_text())
    freedom = trends["samples"] - 2
    trends["p"] = 2 * stats.t.sf(trends["r"].abs() * np.sqrt(freedom / (1 - trends["r"] ** 2)), freedom)
    print(trends.round(3).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
