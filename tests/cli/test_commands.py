import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import cogspeech
from cogspeech.cli.main import run
from cogspeech.corpus.synthetic import write_cohort
from tests.study import BIN, STORY
from tests.study import cogspeech as command


@pytest.fixture
def cli(study, capsys):
    def call(*arguments):
        return run(["-w", str(study.root), *map(str, arguments)]), capsys.readouterr().out

    return call


def test_exit_status_is_3_only_for_new_input_that_is_set_aside(study):
    manifest = study.table("visits.csv", "participant_id,visit_date,mmse", "1,2024-01-01,20", "2,2024-01-01,47")
    first = study.command("ingest", manifest)
    assert first.returncode == 3
    assert f"{manifest}, line 3" in first.stderr
    assert "47" in first.stderr
    assert "new visits" in first.stdout
    assert study.command("ingest", manifest).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["sql", "SELEC 1"], 1),
        (["sql", ""], 2),
        (["sql", "-- nothing yet\n/* at\nall */ ;"], 2),
        (["sql", "SELECT 'caf\udce9'"], 2),
        (["export", "--model", "ad-default-1", "--deidentify"], 2),
        (["schedule", "--cron", "0 2 * * *", "--timezone", "Europe"], 2),
        (["score"], 1),
        (["ingest", "no-such-file.csv"], 1),
        (["promote", "nothing"], 2),
        (["features", "--family", "nothing"], 2),
        (["train", "--recipe", "nothing"], 2),
        (["train", "--as-of", "last week"], 2),
        (["extract", ".", "-o", "out.txt"], 2),
    ],
    ids=str,
)
def test_a_mistake_is_a_message_and_a_status(cli, arguments, status):
    assert cli(*arguments) == (status, "")


def test_outside_a_workspace_the_way_in_is_named(tmp_path):
    result = command("status", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cogspeech init" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_workspace_may_also_follow_the_command(study, capsys):
    assert run(["sql", "/* how many */ SELECT count(*) AS n FROM visits", "-w", str(study.root)]) == 0
    assert capsys.readouterr().out == "n\n-\n0\n"


def test_the_demo_leaves_a_real_study_alone_though_it_has_a_synthetic_folder(study):
    write_cohort(study.root / "synthetic", people=1, visits=1, audio=False)
    settings = study.cohort.workspace.settings_file.read_text()
    with pytest.raises(cogspeech.CogspeechError, match="not empty"):
        study.cohort.demo()
    assert study.cohort.workspace.settings_file.read_text() == settings
    assert study.value("SELECT count(*) FROM visits") == 0


def test_sql_formats(cli):
    query = (
        "SELECT '007' AS id, DATE '2024-03-01' AS day, 1.5 AS x, NULL AS y, 'nan'::DOUBLE AS z, '=1+1' AS text, -2 AS n"
    )
    assert json.loads(cli("sql", query, "--format", "json")[1]) == [
        {"id": "007", "day": "2024-03-01", "x": 1.5, "y": None, "z": None, "text": "=1+1", "n": -2}
    ]
    assert cli("sql", query, "--format", "csv")[1] == "id,day,x,y,z,text,n\n007,2024-03-01,1.5,,nan,'=1+1,-2\n"
    assert cli("sql", "SELECT 'a' || chr(27) AS name, 10 AS n")[1] == "name   n\n----  --\na     10\n"


def test_status_and_sql_load_no_heavy_library(trained):
    script = f"""import sys
from cogspeech.cli.main import run
run(["-w", {str(trained.root)!r}, "status"]), run(["-w", {str(trained.root)!r}, "sql", "FROM predictions"])
assert not {{"pandas", "numpy", "pyarrow", "prefect", "feast"}} & set(sys.modules)"""
    assert (
        "48 scored" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    )


def test_extract_gives_a_row_for_each_file_and_sets_bad_ones_aside(tmp_path):
    write_cohort(tmp_path / "in", people=2, visits=1)
    (tmp_path / "in" / "broken.wav").write_text("no sound")
    result = command("extract", "in", "-o", "out.csv", "--family", "demographic", "--family", "timing", cwd=tmp_path)
    assert (result.returncode, result.stderr.count("Set aside")) == (3, 1)
    table = pd.read_csv(tmp_path / "out.csv")
    assert len(table) == 4
    assert list(table["timing__pause_count"].notna()) == list(table["file"].str.endswith(".wav"))
    assert list(table["demographic__age"].notna()) == list(table["file"].str.endswith(".cha"))


def test_extract_gives_the_same_in_every_format_and_with_any_number_of_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=sum.txt", "banana, 1.0.txt", "long.txt"]
    for name, times in zip(names, (1, 150, 151), strict=True):
        (tmp_path / name).write_text(STORY * times)
    frame = cogspeech.extract(names, ["lexical", "disfluency"], workers=1)
    assert list(frame["lexical__word_count"]) == [len(STORY.split()) * times for times in (1, 150, 151)]
    for output, workers in (("out.csv", "1"), ("out.parquet", "2")):
        assert (
            command(
                "extract", *names, "-o", output, "--family", "lexical", "--family", "disfluency", "--workers", workers
            ).returncode
            == 0
        )
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame, check_exact=True)
    written = pd.read_csv("out.csv", float_precision="round_trip")
    assert list(written.pop("file")) == ["'=sum.txt", *names[1:]]
    pd.testing.assert_frame_equal(written.astype(float), frame.drop(columns="file"), check_exact=True)


def test_a_plain_script_needs_no_main_guard(tmp_path):
    write_cohort(tmp_path / "in", people=1, visits=1)
    script = tmp_path / "study.py"
    script.write_text(
        "import cogspeech\nprint('once')\ncohort = cogspeech.Cohort('w').init()\ncohort.ingest('in')\n"
        "print(cohort.features('quality')['computed'].sum())\n"
    )
    assert subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True).stdout == "once\n1\n"


def test_an_argument_that_is_not_text_is_a_wrong_call(cli):
    assert cli("withdraw", "P\udcff", "--yes")[0] == cli("export", "-o", "out\udcff")[0] == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_for_the_output_is_a_message(study):
    with open("/dev/full", "w") as full:
        done = subprocess.run([BIN / "cogspeech", "-w", study.root, "status"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"free space" in done.stderr
