import os

import numpy as np
import pytest

from cogspeech import CogspeechError
from cogspeech.corpus.synthetic import write_cohort
from tests.study import STORY, Study

WORDS = len(STORY.split())
COUNTS = "SELECT participant_id, word_count FROM features.lexical ORDER BY 1"


def computed(study, family="lexical"):
    return study.cohort.features().set_index("family").loc[family, "computed"]


@pytest.fixture
def pair(study):
    study.write("a.txt", STORY)
    study.write("b.txt", STORY * 2)
    study.cohort.ingest(
        study.table("manifest.csv", "participant_id,visit_date,transcript", "A,2024-01-01,a.txt", "B,2024-01-01,b.txt")
    )
    assert computed(study) == 2
    return study


def test_features_come_back_through_sql(pair):
    assert pair.rows(COUNTS) == [("A", WORDS), ("B", 2 * WORDS)]
    assert pair.value("SELECT unit FROM feature_catalog WHERE family = 'lexical' AND name = 'word_count'") == "words"


def test_touched_and_moved_files_cost_nothing(pair):
    os.utime(pair.files / "a.txt")
    (pair.files / "b.txt").rename(pair.files / "moved.txt")
    pair.edit_manifest(lambda rows: rows[1].update(transcript="moved.txt"))
    pair.cohort.ingest()
    assert computed(pair) == 0
    assert pair.value("SELECT count(superseded_at) FROM internal.feature_history") == 0


def test_an_edit_recomputes_one_visit_and_its_undoing_none(pair):
    pair.write("a.txt", STORY * 3)
    pair.cohort.ingest()
    assert pair.rows(COUNTS) == [("B", 2 * WORDS)]  # the old words' values are no longer A's
    assert computed(pair) == 1
    assert pair.rows(COUNTS) == [("A", 3 * WORDS), ("B", 2 * WORDS)]
    pair.write("a.txt", STORY)
    pair.cohort.ingest()
    assert pair.rows(COUNTS) == [("A", WORDS), ("B", 2 * WORDS)]
    assert computed(pair) == 0


def test_a_transcript_moved_to_another_person_leaves_nothing_behind(pair):
    pair.edit_manifest(lambda rows: rows[0].update(participant_id="C"))
    pair.cohort.ingest()
    assert pair.rows(COUNTS) == [("B", 2 * WORDS), ("C", WORDS)]


def test_a_new_version_stands_beside_the_old(study):
    study.write("a.txt", "dog cat apple pear plum")
    study.cohort.ingest(
        study.table("m.csv", "participant_id,visit_date,task,transcript", "A,2024-01-01,category_fluency,a.txt")
    )
    [old] = study.cohort.features("fluency")["version"]
    study.configure("words", category="fruit")
    [new] = study.cohort.features("fluency")["version"]
    assert old != new
    assert study.value(f"SELECT correct_count FROM features.fluency_{old}") == 2
    assert study.value("SELECT correct_count FROM features.fluency") == 3


def test_a_recording_that_changes_after_ingest_is_not_cached_under_its_old_hash(study):
    study.cohort.ingest(write_cohort(study.files, people=2, visits=1))
    first, second = sorted(study.files.rglob("*.wav"))
    original = first.read_bytes()
    first.write_bytes(second.read_bytes())
    assert computed(study, "timing") == 1
    assert study.rows("SELECT path, kind FROM problems") == [(str(first), "changed_file")]
    first.write_bytes(original)
    assert computed(study, "timing") == 1
    assert study.rows("FROM problems") == []


def test_local_workers_give_the_same_values_as_a_scheduler(study, tmp_path):
    local = Study(tmp_path / "local")
    manifest = write_cohort(study.files, people=3, visits=1)
    for each in (study, local):
        each.cohort.ingest(manifest)
        each.cohort.features()
    for family in ("lexical", "timing"):
        query = f"SELECT * EXCLUDE (known_at, participant_id, visit_id, task) FROM features.{family} ORDER BY visit_id"
        np.testing.assert_array_equal(study.cohort.sql(query).astype(float), local.cohort.sql(query).astype(float))


def test_an_unknown_family_gets_a_suggestion(study):
    with pytest.raises(CogspeechError, match="Did you mean lexical"):
        study.cohort.features("lexcal")
