"""Read the FairytaleQA stories (Xu et al. 2022) from their archive, split by story."""

import tarfile
import zlib
from pathlib import Path
from typing import NamedTuple


class Story(NamedTuple):
    book: str
    title: str
    sections: tuple[str, ...]  # a few paragraphs each, with single spaces between all words

    @property
    def text(self) -> str:
        return " ".join(self.sections)

    @property
    def split(self) -> str:
        """About 70% "train", 10% "dev" and 20% "test". Stories with the same title are in the same split."""
        tenth = zlib.crc32(self.title.lower().replace("the-", "").encode()) % 10
        return "test" if tenth < 2 else "dev" if tenth == 2 else "train"


def read_stories(folder: str | Path, *splits: str) -> list[Story]:
    """The stories in the folder that holds `stories.tar.xz`, sorted by book and title.

    Parameters
    ----------
    folder : path
    *splits : {"train", "dev", "test"}
        The splits to keep; all of them if none is named.
    """
    stories = []
    with tarfile.open(Path(folder) / "stories.tar.xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                path = Path(member.name)
                sections = (" ".join(section.split()) for section in file.read().decode().split("\n\n"))
                stories.append(Story(path.parent.name, path.stem, tuple(filter(None, sections))))
    return sorted(story for story in stories if not splits or story.split in splits)
