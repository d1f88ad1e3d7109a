from unittest import mock

import pytest

from cogspeech.core.errors import InputError
from cogspeech.core.records import Turn
from cogspeech.core.settings import Settings
from cogspeech.corpus import grid
from cogspeech.corpus.turns import read_turns

TURNS = (Turn(0.5, 2, False), Turn(3, 9.25, True))


def read(folder, name, text, **arguments):
    (folder / name).write_text(text)
    return read_turns(folder / name, Settings(), **{"recording": "visit", **arguments})


@pytest.mark.parametrize(
    "text",
    [
        '"","speaker","begin","end"\n"1","INV",500,2000\n"2","PAR",3000,5000\n"3","PAR",6000,9250\n',
        "Turns\nStart;End;Speaker\n3;9,25;Patient\n0,5;2;Doctor\n",
        "speaker\tonset (ms)\tduration (ms)\nINV\t500\t1500\nPAR\t3000\t6250\n",
        "file,speaker,start,end\nvisit.wav,INV,0:00.5,0:02\nvisit.wav,PAR,0:03,0:09.25\nother.wav,PAR,0:00,0:50\n",
    ],
)
def test_tables(tmp_path, text):
    assert read(tmp_path, "a.csv", text) == TURNS


def test_rttm_holds_durations_and_several_recordings(tmp_path):
    rows = [("visit", 0.5, 1.5, "SPEAKER_00"), ("other", 0, 60, "SPEAKER_01"), ("visit", 3, 6.25, "SPEAKER_01")]
    text = ";; made up\n" + "".join("SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format(*row) for row in rows)
    assert read(tmp_path, "a.rttm", text, speaker="SPEAKER_01") == TURNS
    with pytest.raises(InputError, match=r"SPEAKER_00, SPEAKER_01.*transcripts\.participant"):
        read(tmp_path, "a.rttm", text)
    with pytest.raises(InputError, match="no turns for the recording third"):
        read(tmp_path, "a.rttm", text, recording="third")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speaker,begin,end\nINV,0,5000\n", "only an examiner"),
        ("speaker,begin,end\nPAR,0,5000\nPAR,9000,7000\n", "line 3.*backwards"),
        ("speaker,begin,end\nPAR,0,soon\n", "line 2.*not a number"),
        ("speaker,begin,end\nPAR,0,200\n", "seconds or milliseconds"),
        ("a,b\n1,2\n", "needs the columns"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "a.csv", text)


def test_ami(open_data):
    turns = read_turns(open_data / "audio_ami/dev00.rttm", Settings(), recording="dev00", speaker="MEE009")
    assert turns[0] == Turn(1.44, 13.312, True)
    assert (turns[1].start_s, turns[1].is_participant) == (13.152, False)


def test_a_file_of_many_recordings_is_parsed_once_until_it_changes(tmp_path):
    path = tmp_path / "all.csv"
    with mock.patch.object(grid, "read_sheets", wraps=grid.read_sheets) as parsed:
        for end in (9, 10):
            path.write_text("file,speaker,start,end\n" + "".join(f"R{n}.wav,PAR,{n},{end}\n" for n in range(5)))
            for n in range(5):
                assert read_turns(path, Settings(), recording=f"r{n}") == (Turn(n, end, True),)
    assert parsed.call_count == 2
