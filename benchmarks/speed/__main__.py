"""cogspeech beside its peers: ``python -m benchmarks.speed DATA [GROUP]...``, or ``make bench``."""

from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from benchmarks.speed.harness import Bench, measure, use_two_cores

GROUPS = ("audio", "text", "compare", "datasets", "nights", "commands")  # modules with a generator `cases(bench)`
HEADER = ("Work", "Ours (s)", "Beside", "Its time (s)", "Ratio", "Target", "")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of open data sets")
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--only", default="", help="run only the rows whose work holds this text")
    parser.add_argument("--repeats", type=int, help="runs of each side, in place of each row's own number")
    parser.add_argument("--scratch", type=Path, default=Path(".bench"))
    parser.add_argument("--peers", type=Path, default=Path(".venv-peers/bin/python"))
    options = parser.parse_args()
    options.scratch.mkdir(exist_ok=True)
    bench = Bench(options.data.resolve(), options.scratch.resolve(), options.peers.absolute())
    use_two_cores()
    print(f"| {' | '.join(HEADER)} |\n|---|--:|---|--:|---|---|---|")
    for group in options.groups or GROUPS:
        for case in import_module(f"benchmarks.speed.{group}").cases(bench):
            if options.only in case.work:
                print(f"| {' | '.join(measure(case, options.repeats))} |", flush=True)


if __name__ == "__main__":
    main()
