"""Read the GUM corpus (Zeldes 2017) from its two archives, with its standard splits."""

import re
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SPOKEN_GENRES = ("interview", "court")
_DISCOURSE = re.compile(r"(?:^|\|)Discourse=([\w-]+):(\d+)(?:->(\d+))?")


class Token(NamedTuple):
    """One token of the gold dependency tree."""

    text: str
    lemma: str
    pos: str  # universal
    tag: str  # Penn
    head: int  # its position in the sentence, counted from 0; the root is its own head
    dep: str
    start: int  # its first character in the sentence's text


class Sentence(NamedTuple):
    text: str  # the tokens, spaced as in the source
    tokens: tuple[Token, ...]
    tree: str  # the constituency tree, in Penn brackets
    speaker: str | None


class Unit(NamedTuple):
    """An elementary discourse unit, which runs to the start of the next."""

    sentence: int
    start: int  # its first character in the sentence's text
    relation: str  # such as "causal-cause"; "joint-list_m" is multinuclear, and the top unit is "ROOT"
    parent: int | None  # a position in the document's units


@dataclass(frozen=True)
class Document:
    name: str  # such as "GUM_court_loan"
    split: str  # "train", "dev" or "test"
    sentences: tuple[Sentence, ...]
    units: tuple[Unit, ...]

    @property
    def genre(self) -> str:
        return self.name.split("_")[1]

    @property
    def spoken(self) -> bool:
        return self.genre in SPOKEN_GENRES


def read_gum(folder: str | Path, *splits: str) -> list[Document]:
    """The documents in the folder that holds `gum_dep.tar.xz` and `gum_const.tar.xz`, sorted by name.

    Parameters
    ----------
    folder : path
    *splits : {"train", "dev", "test"}
        The splits to keep; all of them if none is named.
    """
    files = _members(Path(folder) / "gum_dep.tar.xz") | _members(Path(folder) / "gum_const.tar.xz")
    split_of = {
        name: section.split()[0]
        for section in files["splits.md"].split("\n## ")[1:]
        for name in re.findall(r"\* (\S+)", section)
    }
    names = sorted(name.removesuffix(".conllu") for name in files if name.endswith(".conllu"))
    return [
        _document(name, split_of[name], files[f"{name}.conllu"], files[f"{name}.ptb"])
        for name in names
        if not splits or split_of[name] in splits
    ]


def _members(path: Path) -> dict[str, str]:
    with tarfile.open(path) as archive:
        return {
            Path(member.name).name: file.read().decode() for member in archive if (file := archive.extractfile(member))
        }


def _document(name: str, split: str, conllu: str, trees: str) -> Document:
    sentences: list[Sentence] = []
    units = []
    for block, tree in zip(conllu.strip().split("\n\n"), trees.strip().split("\n\n"), strict=True):
        text, tokens = "", []
        fused_until, space_after_fused = 0, True
        for line in block.split("\n"):
            if line.startswith("#"):
                continue
            number, form, lemma, pos, tag, _, head, dep, _, misc = line.split("\t")
            space = "SpaceAfter=No" not in misc
            if "-" in number:  # a word such as "we'll", whose parts follow
                fused_until, space_after_fused = int(number.split("-")[1]), space
            elif "." not in number:
                if found := _DISCOURSE.search(misc):
                    units.append(Unit(len(sentences), len(text), found[1], int(found[3]) - 1 if found[3] else None))
                tokens.append(Token(form, lemma, pos, tag, (int(head) or int(number)) - 1, dep, len(text)))
                if int(number) <= fused_until:
                    space = int(number) == fused_until and space_after_fused
                text += form + " " * space
        speaker = re.search(r"^# speaker = (.+)$", block, re.MULTILINE)
        sentences.append(Sentence(text.rstrip(), tuple(tokens), tree, speaker[1] if speaker else None))
    return Document(name, split, tuple(sentences), tuple(units))
