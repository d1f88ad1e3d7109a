from types import SimpleNamespace

import pytest

from cogspeech.core.errors import CogspeechError, UsageError
from cogspeech.core.plugins import Registry

OURS, THEIRS = SimpleNamespace(name="ours"), SimpleNamespace(name="theirs")


@pytest.fixture
def registry(monkeypatch):
    listed = {"ours": "THEIRS", "theirs": "THEIRS", "misnamed": "THEIRS", "broken": "ABSENT"}
    points = [SimpleNamespace(name=name, value=f"tests.core.test_plugins:{own}") for name, own in listed.items()]
    monkeypatch.setattr("cogspeech.core.plugins.entry_points", lambda group: points if group == "things" else [])
    return Registry("thing", "things", "tests.core", {"ours": "test_plugins:OURS"})


def test_another_package_adds_a_name_but_takes_none(registry):
    assert [registry.load(name).name for name in ("ours", "theirs")] == ["ours", "theirs"]
    with pytest.raises(UsageError, match="Did you mean theirs"):
        registry.load("thiers")


@pytest.mark.parametrize(("name", "cause"), [("misnamed", "the same name"), ("broken", "cannot be imported")])
def test_a_faulty_entry_point_is_explained(registry, name, cause):
    with pytest.raises(CogspeechError, match=cause):
        registry.load(name)
