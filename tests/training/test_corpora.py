"""The corpus readers, against the figures that the corpora publish."""

from collections import Counter

from training.gum import read_gum
from training.stories import read_stories


def test_gum_is_read_whole(open_data):
    documents = read_gum(open_data / "gum")
    genres = {"news": 24, "bio": 20, "interview": 19, "academic": 18, "voyage": 18, "court": 9}
    assert Counter(document.genre for document in documents) == genres
    assert sum(len(sentence.tokens) for document in documents for sentence in document.sentences) == 98_363
    for document in documents:
        assert [unit.relation for unit in document.units if unit.parent is None] == ["ROOT"]
        assert all(s.text.startswith(token.text, token.start) for s in document.sentences for token in s.tokens)

    [loan] = [document for document in documents if document.name == "GUM_court_loan"]
    assert (loan.split, loan.spoken) == ("dev", True)
    assert loan.sentences[0].text == "We'll hear argument first this morning in Case 22-506, Biden versus Nebraska."
    assert loan.units[1] == (1, 0, "attribution-positive", 36)


def test_stories_are_read_whole(open_data):
    stories = read_stories(open_data / "stories_fairytaleqa")
    assert len(stories) == 278
    assert round(sum(len(story.text.split()) for story in stories), -3) == 601_000
    assert {story.split for story in stories} == {"train", "dev", "test"}
