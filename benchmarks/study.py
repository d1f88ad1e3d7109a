"""A synthetic study of 550 recorded visits: ``python -m benchmarks.study``.

It backfills on a stock Dask scheduler and workers, to compare the writer's cost with theirs, and then times each
command and interface with the features in place.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client

from benchmarks.interfaces import time_interfaces
from benchmarks.scale import timed
from benchmarks.speed.harness import use_two_cores
from cogspeech import Cohort
from cogspeech.core.process import WORKER_ENVIRONMENT
from cogspeech.core.settings import Settings
from cogspeech.corpus.synthetic import write_cohort
from cogspeech.features.selection import standing_versions
from tests.study import stock_cluster

PEOPLE, VISITS_EACH = 275, 2
COMMANDS = (
    ["train", "--target", "ad"],
    ["train", "--target", "mmse"],
    ["compare", "--target", "ad"],
    ["compare", "--target", "mmse"],
    ["score"],
    ["report"],
    ["export"],
    ["promote", "ad-default-1"],
    ["withdraw", "SYN001", "--yes"],
)


def backfill(cohort: Cohort, folder: Path) -> None:
    """CPU time for each sample in the one process that writes, and in the workers."""
    defaults = [version.load() for version in standing_versions(Settings())]
    text, sound = ([each.name for each in defaults if each.inputs[0] == kind] for kind in ("transcript", "audio"))
    with stock_cluster(folder, 2, WORKER_ENVIRONMENT) as address, Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        cohort.workspace.settings_file.write_text(f'[compute]\nscheduler = "{address}"\n')
        for name, families in (("text", text), ("sound", [*sound, "compare16", "background"])):
            writer, workers = time.process_time(), sum(client.run(time.process_time).values())
            cohort.features(families)
            writer, workers = time.process_time() - writer, sum(client.run(time.process_time).values()) - workers
            each = 1000 / (PEOPLE * VISITS_EACH)
            print(f"{name}: writer {writer * each:.2f} ms, workers {workers * each:.1f} ms for each sample", flush=True)
    cohort.workspace.settings_file.write_text("")
    cohort.features()


def main() -> None:
    use_two_cores()
    with TemporaryDirectory() as name:
        folder = Path(name)
        cohort = Cohort(folder / "workspace").init()
        cohort.ingest(write_cohort(folder / "files", people=PEOPLE, visits=VISITS_EACH))
        backfill(cohort, folder)
        for arguments in COMMANDS:
            if arguments[0] == "withdraw":
                time_interfaces(cohort, ("lexical", "compare16"))
            print(f"{' '.join(arguments)}: {timed(cohort.workspace.root, *arguments)[0]:.1f} s", flush=True)


if __name__ == "__main__":
    main()
