"""CHAT gems, which mark the tasks inside one file."""

import re
from collections import Counter

from cogspeech.core.records import DEFAULT_TASK, FLUENCY_TASKS
from cogspeech.corpus.transcripts.source import Source
from cogspeech.corpus.values import snake_case

_BUILT_IN = {"cookie": DEFAULT_TASK, "cookietheft": DEFAULT_TASK}
_PROTOCOL = "cat rockwell cinderella sandwich hometown tea window umbrella flood stroke speech important_event recall"
_KNOWN_TASKS = frozenset({DEFAULT_TASK, *FLUENCY_TASKS, "fluency", "animals", "sentence", *_PROTOCOL.split()})
_PART = re.compile(r"(?:(?:page|part|picture|pic|frame|scene|section|p)_?)?\d+[a-z]?|[a-z]?")


class Gems:
    """Follows the gem headers of a file from top to bottom."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.names = _BUILT_IN | {snake_case(gem): task for gem, task in source.settings.transcripts.gems.items()}
        self.wanted = None if source.task is None else snake_case(self.task_of(source.task))
        self.seen: dict[str, None] = {}
        self.lazy: str | None = None
        self.open: Counter[str] = Counter()
        self.found = False

    def task_of(self, label: str) -> str:
        return self.names.get(snake_case(label), snake_case(label))

    def header(self, name: str, label: str, line: int) -> None:
        task = self.task_of(label)
        key = snake_case(task)
        if name != "eg":
            self.seen[task] = None
            self.found |= key == self.wanted
        if name == "g":
            self.lazy = key
        elif name == "bg":
            self.open[key] += 1
        elif self.open[key]:
            self.open[key] -= 1
        elif key == self.lazy:
            self.lazy = None
        else:
            self.source.doubt("bad_gem", "This @Eg closes no gem. Give it the label of its @Bg.", line)

    @property
    def inside(self) -> bool:
        """Whether the lines now being read lie in the wanted task's gem."""
        return self.wanted is not None and (self.lazy == self.wanted or self.open.get(self.wanted, 0) > 0)

    @property
    def tasks(self) -> tuple[str, ...]:
        """The gems that name a task, and not just a page or a part."""
        return tuple(task for task in self.seen if not _PART.fullmatch(task))

    def takes_whole_file(self) -> bool:
        """After the last line: whether the task is the whole file, and not its gem."""
        source = self.source
        if self.open.total():
            source.doubt("bad_gem", "A @Bg is never closed, so its gem runs to the end of the file. Add its @Eg.")
        if self.wanted is None or self.found or not self.tasks:
            return not self.found
        cause = f"No gem marks the task {source.task}; the gems are {', '.join(self.tasks[:20])}."
        fix = "Correct the task, or map a gem to it with transcripts.gems in cogspeech.toml."
        if not (_KNOWN_TASKS | set(self.names.values())).isdisjoint(self.tasks):
            raise source.error("missing_task", f"{cause} {fix}")
        source.doubt("missing_task", f"{cause} The whole file was taken. {fix}")
        return True
