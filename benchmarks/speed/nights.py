"""The nightly job in a small and a large store, and with nothing to do."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import scale
from benchmarks.speed.harness import COGSPEECH, Bench, Case, Side, command
from cogspeech.corpus.synthetic import add_visits

SMALL, LARGE, NEW = 1_000, 100_000, 20


def scored_workspace(bench: Bench, visits: int) -> Path:
    root = scale.workspace_of(bench.scratch, visits)
    if not (root / "models").exists():
        list(scale.build(bench.scratch, visits))
    return root


def night(bench: Bench, visits: int, new: int) -> Side:
    def prepare() -> None:
        scored_workspace(bench, visits)
        if new:
            add_visits(scale.files_of(bench.scratch, visits), people=new, audio=False)

    return command(COGSPEECH, "-w", scale.workspace_of(bench.scratch, visits), "run", before=prepare)


def cases(bench: Bench) -> Iterator[Case]:
    yield Case(
        f"A night with {NEW} new visits in a store of {LARGE:,}",
        night(bench, LARGE, NEW),
        {f"the same in a store of {SMALL:,}": night(bench, SMALL, NEW)},
        2,
        at_most=True,
    )
    empty = command(bench.peers, Path(__file__).with_name("peers") / "empty_flow.py", bench.scratch / "prefect")
    for visits in (SMALL, LARGE):
        work = f"A night with nothing new, {visits:,} visits"
        yield Case(work, night(bench, visits, 0), {"an empty Prefect flow": empty}, 1.3, at_most=True)
