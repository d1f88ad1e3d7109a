"""Workspaces in folders whose names mean something in a URL, a glob, SQL or a shell."""

import pytest

from cogspeech import CogspeechError, Cohort
from cogspeech.corpus.synthetic import write_cohort
from tests.study import Study

ODD = "a #1 100%25 [x] * 'q\" é $HOME;"


def test_a_study_runs_in_a_folder_with_odd_characters(tmp_path, scheduler):
    study = Study(tmp_path / ODD, scheduler)
    study.cohort.ingest(write_cohort(study.files, people=12, visits=1, audio=False))
    trained = study.command("train", "--target", "mmse")  # with a Prefect server of its own
    assert trained.returncode == 0, trained.stderr
    assert len(study.cohort.score()) == 12
    study.cohort.export()
    study.cohort.withdraw("SYN001", yes=True)
    assert study.value("SELECT count(mmse) FROM predictions") == 11
    assert not any(study.cohort.workspace.exports.iterdir())
    assert (study.cohort.workspace.prefect / "prefect.db").exists()
    assert [path.name for path in tmp_path.iterdir()] == [ODD]


@pytest.mark.parametrize(("name", "cause"), [("why?", "question mark"), ("caf\udce9", "not UTF-8")], ids=ascii)
def test_a_path_that_duckdb_cannot_use_is_refused_before_anything_is_made(tmp_path, name, cause):
    with pytest.raises(CogspeechError, match=cause):
        Cohort(tmp_path / name / "study").init()
    assert not any(tmp_path.iterdir())
