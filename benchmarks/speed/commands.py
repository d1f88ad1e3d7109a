"""The commands that must answer at once."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.scale import workspace_of
from benchmarks.speed.harness import COGSPEECH, Bench, Case, command
from benchmarks.speed.nights import LARGE, SMALL, scored_workspace

QUERY = "SELECT * FROM predictions WHERE participant_id = 'SYN001'"


def cases(bench: Bench) -> Iterator[Case]:
    peer = {"`import duckdb`": command(sys.executable, "-c", "import duckdb")}
    yield Case("`--help`", command(COGSPEECH, "--help"), peer, 3, at_most=True, repeats=11)
    for visits in (SMALL, LARGE):
        for arguments in (["status"], ["sql", QUERY]):
            root, prepare = workspace_of(bench.scratch, visits), partial(scored_workspace, bench, visits)
            ours = command(COGSPEECH, "-w", root, *arguments, before=prepare)
            yield Case(f"`{arguments[0]}`, {visits:,} visits", ours, peer, 3, at_most=True, repeats=11)
