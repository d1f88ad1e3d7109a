"""Read and check the TOML files that describe pictures."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, TypedDict

from cogspeech.core.errors import InputError, suggestion
from cogspeech.core.files import read_text, shipped
from cogspeech.core.settings import Settings

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


class Action(TypedDict):
    who: list[str]  # units, one of which the utterance must name
    verbs: list[str]
    about: list[str]  # if there are any of these units or words, it must name one of them too
    about_words: list[str]
    extra: bool  # left out of the totals


class Picture(TypedDict):
    """A picture file's contents, as plain JSON. No value depends on the order of the keys."""

    tasks: list[str]
    units: dict[str, list[str]]
    actions: dict[str, Action]
    spellings: dict[str, list[str]]
    regions: dict[str, dict[str, list[str]]]  # by split, such as halves


@cache
def cookie_theft() -> Picture:
    path = shipped("data", "cookie_theft.toml")
    return _Checker(path).picture(tomllib.loads(path.read_text(encoding="utf-8")))


def load_pictures(settings: Settings) -> dict[str, Picture]:
    """Each task's picture: the study's own, and the Cookie Theft unless one of them takes its task."""
    pictures = dict.fromkeys(cookie_theft()["tasks"], cookie_theft())
    sources: dict[str, Path] = {}
    for path in dict.fromkeys(settings.pictures.files):
        picture = read_picture(path)
        for task in picture["tasks"]:
            if task in sources:
                message = f"The task {task} already has the picture {sources[task]}. Give each task one picture."
                raise InputError(path, "bad_picture", message)
            pictures[task], sources[task] = picture, path
    return pictures


def read_picture(path: Path) -> Picture:
    """Read a picture file, or raise InputError with what is wrong in it."""
    try:
        contents = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        message = f'The picture is not valid TOML: {error}. A unit is written like dog = ["dog", "puppy"].'
        raise InputError(path, "bad_picture", message, int(line[1]) if line else None) from None
    return _Checker(path).picture(contents)


class _Checker:
    def __init__(self, path: Path) -> None:
        self.path = path

    def picture(self, contents: dict[str, Any]) -> Picture:
        self.known(contents, Picture.__annotations__, "The file", "key")
        tasks = self.strings(contents.get("tasks"), "tasks")
        self.names(tasks, "tasks")
        units = {name: self.words(words, f"units.{name}") for name, words in self.named(contents, "units").items()}
        if not units:
            self.fail('The picture has no units. Add a [units] table, with lines like dog = ["dog", "puppy"].')
        actions = {name: self.action(name, action, units) for name, action in self.named(contents, "actions").items()}
        spellings = {
            word.lower(): self.words(meant, f"spellings.{word}")
            for word, meant in self.table(contents.get("spellings", {}), "spellings").items()
        }
        keywords = {word for words in units.values() for word in words}
        keywords |= {word for action in actions.values() for word in action["verbs"] + action["about_words"]}
        for word, meant in spellings.items():
            self.known(meant, sorted(keywords), f"spellings.{word}", "keyword")
        regions = self.regions(self.named(contents, "regions"), [*units, *actions])
        return Picture(tasks=tasks, units=units, actions=actions, spellings=spellings, regions=regions)

    def action(self, name: str, value: object, units: Collection[str]) -> Action:
        where = f"actions.{name}"
        if name in units:
            self.fail(f"{name} is the name of both a unit and an action. Rename one of them.")
        action = self.table(value, where)
        self.known(action, Action.__annotations__, where, "key")
        if not isinstance(extra := action.get("extra", False), bool):
            self.fail(f"{where}.extra must be true or false, without quotes.")
        who = self.strings(action.get("who"), f"{where}.who")
        about = self.strings(action["about"], f"{where}.about") if "about" in action else []
        self.known(who + about, units, where, "unit")
        words = self.words(action["about_words"], f"{where}.about_words") if "about_words" in action else []
        verbs = self.words(action.get("verbs"), f"{where}.verbs")
        return Action(who=who, verbs=verbs, about=about, about_words=words, extra=extra)

    def regions(self, splits: dict[str, Any], units: Collection[str]) -> dict[str, dict[str, list[str]]]:
        checked: dict[str, dict[str, list[str]]] = {}
        for split in splits:
            regions = {}
            for name, value in self.named(splits, split, "regions.").items():
                if any(name in earlier for earlier in checked.values()):
                    self.fail(f"Two regions are named {name}. Their columns would clash, so rename one.")
                regions[name] = self.strings(value, f"regions.{split}.{name}")
                self.known(regions[name], units, f"regions.{split}.{name}", "unit or action")
            checked[split] = regions
        return checked

    def table(self, value: object, where: str) -> dict[str, Any]:
        if not isinstance(value, dict):
            self.fail(f"{where} must be a table. Put its entries under the heading [{where}].")
        return value

    def named(self, parent: dict[str, Any], key: str, prefix: str = "") -> dict[str, Any]:
        table = self.table(parent.get(key, {}), prefix + key)
        self.names(table, prefix + key)
        return table

    def names(self, names: Collection[str], where: str) -> None:
        for name in names:
            if not _NAME.fullmatch(name):
                self.fail(f"{where} has the name {name!r}. Use lower-case letters, digits and _, as in picnic_basket.")

    def strings(self, value: object, where: str) -> list[str]:
        items = [value] if isinstance(value, str) else value
        if not (isinstance(items, list) and items and all(isinstance(item, str) and item.strip() for item in items)):
            self.fail(f'{where} must be a list of one or more words in quotes, like ["one", "two"].')
        return sorted({" ".join(item.lower().split()) for item in items})

    def words(self, value: object, where: str) -> list[str]:
        """Keywords. A hyphen is a space, because the tokeniser splits at both."""
        words = sorted({" ".join(re.split("[-_ ]+", word)) for word in self.strings(value, where)})
        for word in words:
            if word.count(" ") > 1 or not all(map(str.isalpha, word.split(" "))):
                self.fail(f"{where} has the keyword {word!r}. Give each keyword its own quotes, and one or two words.")
        return words

    def known(self, names: Collection[str], known: Collection[str], where: str, kind: str) -> None:
        for name in names:
            if name not in known:
                self.fail(f"{where} names {name!r}, which is not a known {kind}. {suggestion(name, known)}")

    def fail(self, message: str) -> NoReturn:
        raise InputError(self.path, "bad_picture", message)
