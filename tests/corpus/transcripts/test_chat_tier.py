import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogspeech.corpus.codes import CODES
from cogspeech.corpus.transcripts.chat_tier import read_main_tier

SAME = None
# main tier, spoken, clean, codes
LINES = [
    ("&-um we took &-uh the train .", "we took the train", SAME, "filler=2 filler_um filler_uh"),
    ("&uh we took &um the &tr train .", "we took the train", SAME, "filler=2 filler_um filler_uh fragment"),
    ("uh it rained &-you_know all um@fp day .", "it rained all day", SAME, "filler=3 filler_um filler_uh"),
    ("a &+gr green &~fub door .", "a green door", SAME, "fragment nonword"),
    ("my [/] my coat is wet .", "my my coat is wet", "my coat is wet", "repetition"),
    ("<we went> [/] <we went> [/] we went home .", "we went we went we went home", "we went home", "repetition=2"),
    ("<on Monday> [//] on Friday it snowed .", "on Monday on Friday it snowed", "on Friday it snowed", "revision"),
    (
        "<I <had a> [/] had a> [//] she had a van .",
        "I had a had a she had a van",
        "she had a van",
        "repetition revision",
    ),
    ("<the road was> [///] we got lost .", "the road was we got lost", "we got lost", "reformulation"),
    ("<if you> [/-] lunch is ready .", "if you lunch is ready", "lunch is ready", "false_start"),
    ("no [x 3] not that one .", "no no no not that one", "no not that one", "repetition=2"),
    ("I'm gonna [: going to] rest .", "I'm gonna rest", "I'm going to rest", "replacement"),
    (
        "pass the fork [: spoon] [* s:r] .",
        "pass the fork",
        "pass the spoon",
        "replacement word_error word_error_semantic",
    ),
    (
        "a tɛkəl@u [: kettle] [* p:n] [//] pan boiled .",
        "a tɛkəl pan boiled",
        "a pan boiled",
        "replacement word_error word_error_phonological revision",
    ),
    ("(be)cause he was runnin(g) .", "because he was running", SAME, "shortening=2"),
    ("she 0is reading 0det book .", "she reading book", SAME, "omission=2"),
    ("he put xxx on the yyy .", "he put on the", SAME, "unintelligible=2"),
    ("www .", "", SAME, "untranscribed"),
    (
        "well (.) it (..) was (...) co:ld (2.5) out .",
        "well it was cold out",
        SAME,
        "pause=4 pause_short pause_medium pause_long pause_timed lengthening",
    ),
    ("and then the +...", "and then the", SAME, "trailing_off"),
    ("+< <yes I did> [<] +/.", "yes I did", SAME, "overlap interrupted"),
    ("&=laughs my tea+pot from New_York &*INV:mhm broke .", "my teapot from New_York broke", SAME, "event interposed"),
    ("b@l is for blick@n or casa@s:spa .", "b is for blick or casa", SAME, "letter neologism other_language"),
    ("is that enough ? [+ exc]", "is that enough", "", "question excluded"),
    ("him go shop . [+ gram]", "him go shop", SAME, "utterance_error"),
    ("that [= the shed] fell [?] down [!] , sadly [=! sighs] .", "that fell down sadly", SAME, "uncertain event"),
    ("↫p-p↫paint the gar^den gate .", "paint the garden gate", SAME, "sound_repetition pause_in_word"),
    # terminators, linkers and comments
    ("so he+//.", "so he", SAME, "self_interruption"),
    ("is he+..?", "is he", SAME, "trailing_off question"),
    ('++ +" look ‡ here [% points] [=? hear] [^ c] +"/.', "look here", SAME, ""),
    ("the jar.", "the jar", SAME, ""),
    ("0 .", "", SAME, ""),
    (
        "the (.) [/] the cup [//] [: mug] jar .",
        "the the cup jar",
        "the jar",
        "pause pause_short repetition revision replacement",
    ),
    ("a flib@n [: x@n] [* n:uk] .", "a flib", SAME, "neologism replacement word_error word_error_neologistic"),
]


@pytest.mark.parametrize(("tier", "spoken", "clean", "codes"), LINES, ids=range(1, len(LINES) + 1))
def test_line(tier, spoken, clean, codes):
    result = read_main_tier(tier)
    assert " ".join(word.text for word in result.spoken) == spoken
    assert [word for word in result.text.split() if word not in ",.?!"] == (spoken if clean is SAME else clean).split()
    assert result.codes == {code.partition("=")[0]: int(code.partition("=")[2] or 1) for code in codes.split()}
    assert result.codes.keys() <= CODES.keys()
    assert result.fault is None


def test_old_and_new_spellings_are_equal():
    assert read_main_tier("&uh the &co cookie &hm .") == read_main_tier("&-uh the &+co cookie &-hm .")


def test_verbatim_keeps_fillers_pauses_and_retraced_words():
    result = read_main_tier("&-um , the [/] the (..) boy , xxx fell ? [+ bch]")
    assert result.verbatim == "um , the the (..) boy , fell ?"
    assert result.text == "the boy , fell ?"
    assert result.codes["postcode_bch"] == 1


@pytest.mark.parametrize(
    "tier", ["<a b [/] c .", "a b> [/] c .", "a [: b .", "a . \x1512_3", "<<a [x 99]> [x 99]> [x 99] ."]
)
def test_fault(tier):
    assert read_main_tier(tier).fault


PIECES = "the Boy it's um UH umbrella xxx <a b> [/] [//] [:~c] [x~2] &-er (.) , +< 0is co:ld b@l . ?"


@settings(derandomize=True)
@given(st.lists(st.sampled_from([piece.replace("~", " ") for piece in PIECES.split()]), max_size=12))
def test_tabs_part_words_as_spaces_do(pieces):
    assert read_main_tier(" ".join(pieces)) == read_main_tier("\t".join(pieces))
