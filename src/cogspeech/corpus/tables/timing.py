"""When each row of a table happened, including tables that do not say."""

from collections import defaultdict
from datetime import date
from typing import Any

from cogspeech.corpus.tables.cells import parse_visit_number, succeeds
from cogspeech.corpus.tables.table import Table
from cogspeech.corpus.tables.visit_ids import is_serial

Values = dict[str, list[Any]]
YEAR_DAYS = 365.25


def has_any(values: Values, *fields: str) -> bool:
    return any(value is not None for field in fields for value in values.get(field, ()))


def number_visits(table: Table, values: Values) -> None:
    """Give visit numbers to a table with neither dates nor numbers, where something else shows the order."""
    people, size = values["participant_id"], len(table.lines)
    given = values.get("visit_id", [None] * size)
    names = set(given) - {None}
    if names and all(succeeds(parse_visit_number, name) and not is_serial(name) for name in names):
        values["visit_number"] = [name and parse_visit_number(name) for name in given]
        return
    if not table.sheet.isdigit() and succeeds(parse_visit_number, table.sheet):
        values["visit_number"] = [parse_visit_number(table.sheet)] * size
        return
    ages = defaultdict(set)
    for person, age in zip(people, values.get("age", ()), strict=False):
        if age is not None:
            ages[person].add(age)
    if 4 * sum(len(own) > 1 for own in ages.values()) > len(ages):
        numbers = {(person, age): n for person, own in ages.items() for n, age in enumerate(sorted(own), 1)}
        values["visit_number"] = list(map(numbers.get, zip(people, values["age"], strict=True)))
        table.notes.append("With no visit_date or visit_number, each person's visits were numbered in order of age.")
    elif has_any(values, "transcript", "audio", "task"):
        if len(set(zip(people, given, strict=True))) > len(set(people)):
            raise table.error("bad_header", "Nothing orders each person's visits. Add visit_date or visit_number.")
        values["visit_number"] = [1] * size
        table.notes.append("With no visit_date or visit_number, each participant has one visit, number 1.")


def fill_ages(table: Table, values: Values) -> None:
    """Work out the ages that the table leaves empty, from a date of birth or from the age at another visit."""
    if "visit_date" not in values or not ("birth_date" in values or table.from_baseline):
        return
    people, days = values["participant_id"], values["visit_date"]
    ages = values.setdefault("age", [None] * len(people))
    stated = {
        (person, day): age for person, day, age in zip(people, days, ages, strict=True) if day and age is not None
    }
    anchors: dict[str, tuple[date, float]] = {}
    for (person, day), age in stated.items() if table.from_baseline else ():
        anchors[person] = min(anchors.get(person, (day, age)), (day, age))
    anchors |= {person: (born, 0) for person, born in zip(people, values.get("birth_date", ()), strict=False) if born}
    for row, (person, day) in enumerate(zip(people, days, strict=True)):
        if day and person in anchors and (person, day) not in stated:
            since, then = anchors[person]
            age = round(then + (day - since).days / YEAR_DAYS, 2)
            ages[row] = age if 0 <= age <= 120 else None
