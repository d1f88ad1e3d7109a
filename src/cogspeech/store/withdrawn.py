"""The people who have withdrawn, remembered only as salted hashes of their ids."""

import hashlib
import re
from functools import cache

from cogspeech.core.records import Problem
from cogspeech.store.database import Database


class Withdrawn:
    def __init__(self, database: Database) -> None:
        self._salt = database.state("salt")
        self._hashes = set(database.column("SELECT id_hash FROM internal.withdrawn"))
        self.id_hash = cache(self._id_hash)

    def _id_hash(self, participant_id: str) -> str:
        return hashlib.sha256(f"{self._salt}{participant_id}".encode()).hexdigest()

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def __contains__(self, participant_id: str) -> bool:
        return bool(self._hashes) and self.id_hash(participant_id) in self._hashes

    def named_in(self, problem: Problem) -> bool:
        """Whether a problem is theirs or, belonging to nobody, has their id in its file's name or its message."""
        if problem.participant_id is not None:
            return problem.participant_id in self
        return bool(self) and any(
            "".join(parts[first : last + 1]) in self
            for word in re.findall(r"[\w.-]+", f"{problem.path.rpartition('/')[2]} {problem.message}")
            for parts in [re.split(r"([_.-])", word)]
            for first in range(0, len(parts), 2)
            for last in range(first, len(parts), 2)
        )
