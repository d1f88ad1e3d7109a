import re

import pytest

from cogspeech.core.errors import InputError
from cogspeech.core.records import Word
from cogspeech.core.settings import Settings
from cogspeech.corpus.codes import FILLERS
from cogspeech.corpus.transcripts import read_transcript
from tests.corpus.transcripts.writing import said, settings_with


def test_valid_talkbank_files_keep_every_utterance(open_data):
    paths = [*(open_data / "chat_testchat/good").glob("*.cha"), *(open_data / "chat_chatter").rglob("*.cha")]
    assert len(paths) == 362
    for path in paths:
        transcript = read_transcript(path, Settings(), lenient=True).transcript
        assert len(transcript.utterances) == path.read_bytes().count(b"\n*"), path
        assert not re.search(r"[][<>&@+()\x00-\x1f]", " ".join(u.text for u in transcript.utterances)), path


def test_invalid_talkbank_files_are_read_or_refused_with_a_line(open_data):
    refused = {}
    for path in (open_data / "chat_testchat/bad").glob("*.cha"):
        try:
            transcript = read_transcript(path, Settings(), lenient=True).transcript
        except InputError as error:
            refused[path.name] = error.problem.line
        else:
            assert not re.search(r"[][<>&@+()\x00-\x1f]", " ".join(u.text for u in transcript.utterances)), path
    assert refused == {"multiple-end.cha": 11}


def test_primock_counts_only_patients(open_data):
    patients = sorted((open_data / "primock57_transcripts").glob("*_patient.TextGrid"))
    assert len(patients) == 37
    for path in patients:
        written = re.sub("<[^>]*>", " ", " ".join(re.findall(r'text = "(.*)"', path.read_text())))
        expected = [word for word in re.findall(r"\w[\w'-]*", written.lower()) if word not in FILLERS]
        assert len(said(read_transcript(path, Settings())).split()) == pytest.approx(len(expected), rel=0.02)
        with pytest.raises(InputError, match="only an examiner"):
            read_transcript(path.with_name(path.name.replace("patient", "doctor")), Settings())


def test_aligned_transcripts(open_data):
    folder = open_data / "audio_small"
    assert read_transcript(folder / "batchalign/test.cha", Settings()).transcript.own[0].spoken == (
        Word("Hello", 0.125, 0.475),
    )
    for name in ("acoustic_corpus", "cold_corpus"):
        grid, lab = (read_transcript(folder / f"mfa/{name}{suffix}", Settings()) for suffix in (".TextGrid", ".lab"))
        assert said(grid).split()[:40] == said(lab).split()[:40]  # the sources differ further on
        assert len(grid.turns) == 1
        assert all(word.start_s for word in grid.transcript.own[0].spoken)


def test_news_conferences(open_data):
    settings = settings_with(participant=("President Bush",))
    for path in sorted((open_data / "news_conferences").glob("*/1989-1*.txt")):
        transcript = read_transcript(path, settings).transcript
        assert transcript.own
        assert not re.search(r"The President\. |  Q\. ", " ".join(utterance.text for utterance in transcript.own))
