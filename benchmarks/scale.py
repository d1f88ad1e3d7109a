"""Time and memory of each command as a synthetic cohort grows: ``python -m benchmarks.scale [VISITS]...``.

The workspaces are kept in .bench, where the speed table's nights use them.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed.harness import COGSPEECH, command, use_two_cores
from cogspeech.core.workspace import Workspace
from cogspeech.corpus.synthetic import write_cohort
from cogspeech.features.engine import Job, compute_batch
from cogspeech.features.selection import standing_versions
from cogspeech.steps.session import open_session
from cogspeech.store import features
from cogspeech.store.cohort import load_samples
from cogspeech.store.staging import Staging

VISITS_EACH = 4
MOST_COMPUTED = 10_000  # a larger store gets generated values
TEMPLATES = 200
OTHER_COMMANDS = (
    ["report"],
    ["export"],
    ["promote", "ad-default-1"],
    ["withdraw", "SYN001"],
    ["sql", "SELECT avg(ttr) FROM features.lexical"],
    ["sql", "FROM trajectories WHERE reliable_decline"],
)


def workspace_of(scratch: Path, visits: int) -> Path:
    return scratch / f"cohort-{visits}"


def files_of(scratch: Path, visits: int) -> Path:
    return scratch / f"files-{visits}"


def stage_generated_values(root: Path) -> None:
    """Stage, as workers would, text features made from a few computed samples with 1% noise."""
    random = np.random.default_rng(0)
    with open_session(Workspace(root), "generate", dry_run=True) as session:
        store, staging = session.store, Staging(session.store)
        versions = [each for each in standing_versions(session.settings) if each.load().inputs[0] == "transcript"]
        features.find_gaps(store, versions)
        pending = features.pending(store)
        samples = load_samples(store, [(item.visit_id, item.task) for item in pending[:TEMPLATES]], words=True)
        real = compute_batch(versions, [Job(sample, tuple(pending[0].input_hashes)) for sample, _ in samples])
        for place, item in enumerate(pending):
            for view, values in real[place % TEMPLATES].values.items():
                noisy = np.where(values % 1, values * random.normal(1, 0.01, len(values)), values)
                staging.add(view, item.input_hashes[view], noisy)
        staging.flush()


def timed(root: Path, *arguments: object) -> tuple[float, float]:
    """A command's seconds, and the peak memory in GB of its largest process."""
    started = time.perf_counter()
    with subprocess.Popen([COGSPEECH, "-w", root, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"cogspeech {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def build(scratch: Path, visits: int) -> Iterator[tuple[str, float, float]]:
    """Make a scored workspace from nothing, giving each command's name, seconds and memory."""
    root = workspace_of(scratch, visits)
    for folder in (root, files_of(scratch, visits)):
        shutil.rmtree(folder, ignore_errors=True)
    manifest = write_cohort(files_of(scratch, visits), people=visits // VISITS_EACH, visits=VISITS_EACH, audio=False)
    yield "init", *timed(root, "init")
    yield "ingest", *timed(root, "ingest", manifest)
    if visits > MOST_COMPUTED:  # in a process of its own, whose memory later commands do not inherit
        script = "import sys, benchmarks.scale as scale; scale.stage_generated_values(sys.argv[1])"
        subprocess.run([sys.executable, "-c", script, root], check=True)
    for name in ("features", "train", "score"):
        yield name, *timed(root, name)


def main(sizes: list[int]) -> None:
    use_two_cores()
    scratch = Path(".bench").resolve()
    for visits in sizes:
        root = workspace_of(scratch, visits)
        for name, seconds, memory in build(scratch, visits):
            print(f"{visits:,} visits, {name}: {seconds:.1f} s, {memory:.2f} GB", flush=True)
        for arguments in OTHER_COMMANDS:
            seconds, memory = timed(root, *arguments)
            print(f"{visits:,} visits, {' '.join(arguments)}: {seconds:.1f} s, {memory:.2f} GB", flush=True)
        script = "import sys, cogspeech; cogspeech.Cohort(sys.argv[1]).dataset()"
        print(f"{visits:,} visits, Cohort.dataset: {command(sys.executable, '-c', script, root)():.1f} s", flush=True)
        print(f"{visits:,} visits, store: {Workspace(root).database.stat().st_size / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1_000, 10_000, 100_000])
