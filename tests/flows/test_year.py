import shutil

import pandas as pd

from cogspeech.corpus.synthetic import add_visits
from tests.study import Study

CURRENT = {
    "visits": "known_at",
    "features.lexical": "known_at",
    "features.disfluency": "known_at",
    "features.demographic": "known_at",
}
LABELS = "SELECT * EXCLUDE (known_at, superseded_at) FROM labels WHERE superseded_at IS NULL ORDER BY ALL"
LEAVER = "SYN002"


def test_a_year_of_nights_ends_like_one_load_and_rewrites_no_history(trained, tmp_path, scheduler):
    cohort, datasets, late = trained.cohort, {}, ["participant_id,label_date,mmse"]

    def night():
        cohort.run()
        datasets[trained.published_at()] = cohort.dataset()

    night()
    add_visits(trained.files, people=4, audio=False)
    night()
    unlabelled = trained.rows("SELECT participant_id, (visit_date + 20)::VARCHAR FROM visits WHERE mmse IS NULL")
    late += [f"{person},{day},12" for person, day in unlabelled]
    cohort.ingest(trained.table("late.csv", *late))
    night()
    trained.table("late.csv", *(line.replace(",12", ",21") for line in late))
    edited = sorted(trained.files.rglob("*.cha"))[-1]
    edited.write_text(edited.read_text().replace("*PAR:\t", "*PAR:\t&-uh now ", 1))
    night()
    trained.files.rename(tmp_path / "unmounted")
    night()
    (tmp_path / "unmounted").rename(trained.files)
    cohort.withdraw(LEAVER, yes=True)
    add_visits(trained.files, people=3, audio=False)
    night()
    cohort.promote(cohort.train("mmse")["model_id"][0])
    night()

    for time, dataset in datasets.items():
        expected = dataset[dataset["participant_id"] != LEAVER].reset_index(drop=True)
        pd.testing.assert_frame_equal(cohort.dataset(as_of=time), expected)

    fresh = Study(tmp_path / "fresh", scheduler)
    shutil.copytree(trained.files, fresh.files, dirs_exist_ok=True)
    fresh.edit_manifest(lambda rows: [row for row in rows if row["participant_id"] != LEAVER])
    fresh.table("late.csv", *(line.replace(",12", ",21") for line in late if LEAVER not in line))
    fresh.cohort.ingest(fresh.files / "manifest.csv", fresh.files / "late.csv")
    fresh.cohort.features()
    for query in (
        LABELS,
        *(f"SELECT * EXCLUDE ({times}) FROM {name} ORDER BY visit_id" for name, times in CURRENT.items()),
    ):
        assert trained.rows(query) == fresh.rows(query)
    assert trained.rows("FROM problems") == []
    assert trained.value("SELECT count(*) FROM predictions") == trained.value("SELECT count(*) FROM visits")
