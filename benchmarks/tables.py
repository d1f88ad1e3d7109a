"""CPU time to read a large synthetic manifest: `python -m benchmarks.tables [ROWS]`."""

import random
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from cogspeech.core.settings import Settings
from cogspeech.corpus.sources import read_source

HEADER = "participant_id,visit_date,task,transcript,audio,age,sex,education,diagnosis,mmse,site,cdr"


def write_manifest(path: Path, rows: int) -> None:
    """Five visits for each person and two tasks for each visit."""
    lines = [HEADER]
    for visit in range(rows // 2):
        chance = random.Random(visit)
        person, year = divmod(visit, 5)
        day = date(2015, 1, 1) + timedelta(person % 365 + 365 * year)
        facts = f"{chance.uniform(60, 95):.1f},F,12,{chance.choice(['HC', 'MCI', 'AD'])},{chance.randint(5, 30)},A,0.5"
        for task in ("cookie_theft", "category_fluency"):
            stem = f"P{person:05}_{day}_{task}"
            lines.append(f"P{person:05},{day},{task},text/{stem}.cha,audio/{stem}.wav,{facts}")
    path.write_text("\n".join(lines) + "\n")


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_manifest(path := Path(folder) / "manifest.csv", rows)
        times = []
        for _ in range(3):
            start = time.process_time()
            reading = read_source(path, Settings())
            times.append(time.process_time() - start)
            assert len(reading.entries) == rows and not reading.problems
            del reading
    print(f"{rows:,} rows: {min(times):.2f} s of CPU, the best of 3")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 and sys.argv[1].isdigit() else 100_000)
