"""Writing small made-up tables and folders, and reading them."""

from textwrap import dedent

import openpyxl

from cogspeech.core.settings import Settings
from cogspeech.core.settings.tables import TableSettings
from cogspeech.corpus.sources import read_source


def read(path, **options):
    return read_source(path, Settings(tables=TableSettings(**options)))


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def read_csv(folder, text, **options):
    return read(write(folder / "table.csv", text), **options)


def workbook(path, merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    return path


def touch(folder, *names):
    for name in names:
        write(folder / name, "x")


def pick(reading, *fields):
    """These fields of each entry, with dates as ISO text; a name that is no field is a measure."""

    def value(entry, field):
        found = getattr(entry, field) if field in entry._fields else (entry.measures or {}).get(field)
        return found.isoformat() if field == "visit_date" and found else found

    rows = [tuple(value(entry, field) for field in fields) for entry in reading.entries]
    return rows if len(fields) > 1 else [row[0] for row in rows]


def faults(reading):
    return [(problem.line, problem.kind) for problem in reading.problems]


def visits(reading, *fields):
    """By participant and visit number: these fields, from whichever of the visit's entries has them."""
    merged = {}
    for person, number, *values in pick(reading, "participant_id", "visit_number", *fields):
        known = merged.get((person, number), values)
        merged[person, number] = tuple(new if old is None else old for old, new in zip(known, values, strict=True))
    return merged
