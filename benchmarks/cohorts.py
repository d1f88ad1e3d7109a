"""Manifests for the open data sets."""

import csv
from datetime import date, timedelta
from pathlib import Path

PAQUID_BEGAN = date(1988, 1, 1)  # it gives ages and no dates, so everyone is taken to have joined on one day


def write_manifest(path: Path, rows: list[dict[str, object]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_news_manifest(data: Path, folder: Path, every: int = 1) -> Path:
    """Each president as a participant, and each news conference as a visit."""
    source = data.resolve() / "news_conferences"
    rows: list[dict[str, object]] = [
        {
            "participant_id": row["president"],
            "visit_date": row["date"],
            "visit_id": f"{row['president']}_{Path(row['file']).stem}",
            "task": "news_conference",
            "transcript": source / row["file"],
        }
        for row in read_rows(source / "manifest.csv")[::every]
    ]
    return write_manifest(folder / "news.csv", rows)


def write_paquid_manifest(data: Path, folder: Path) -> Path:
    """PAQUID's visits, without the columns that tell the future."""
    rows: list[dict[str, object]] = [
        {
            "participant_id": row["ID"],
            "visit_date": PAQUID_BEGAN + timedelta(days=round((float(row["age"]) - float(row["age_init"])) * 365.25)),
            "age": row["age"],
            "sex": "male" if row["male"] == "1" else "female",
            "mmse": row["MMSE"],
            "IST": row["IST"],
            "CEP": row["CEP"],
        }
        for row in read_rows(data / "paquid" / "paquid.csv")
    ]
    return write_manifest(folder / "paquid.csv", rows)
