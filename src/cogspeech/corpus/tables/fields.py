"""Parsing a table's columns. Each distinct cell of a column is parsed once."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from cogspeech.core.settings import Settings
from cogspeech.corpus.tables import cells
from cogspeech.corpus.tables.dates import AmbiguousDates, order_in_name, parse_dates, swapped_by_spreadsheet
from cogspeech.corpus.tables.measures import declared_missing
from cogspeech.corpus.tables.table import Column, Table
from cogspeech.corpus.values import clean, code_of, fold, is_missing, parse_diagnosis, parse_language

_PATH_FIELDS = ("transcript", "audio", "turns", "file")
_NINES = frozenset({"999", "9999", "-9", "-99", "-999", "-9999"})
# Usual codes that the field cannot hold as values: 99 is a real age.
_USUAL_CODES = {"age": _NINES} | dict.fromkeys(("education", "mmse", "moca"), _NINES | {"99"})


def read_fields(table: Table, settings: Settings) -> tuple[dict[str, list[Any]], dict[int, list[str]]]:
    """The values of each field, None where missing or wrong, and by row what is wrong."""
    values: dict[str, list[Any]] = {}
    faults: dict[int, list[str]] = {}
    for field, column in table.fields.items():
        parsed = _parse_distinct(table, field, column, settings)
        if wrong := {cell: str(value) for cell, value in parsed.items() if isinstance(value, ValueError)}:
            for row, cell in enumerate(column.cells):
                if cell in wrong:
                    faults.setdefault(row, []).append(wrong[cell])
            parsed |= dict.fromkeys(wrong)
        values[field] = list(map(parsed.get, column.cells))
    return values, faults


def _parse_distinct(table: Table, field: str, column: Column, settings: Settings) -> dict[str, Any]:
    if field == "participant_id":
        return _parse_ids(table, column, settings)
    distinct = list(dict.fromkeys(column.cells))
    if field in _PATH_FIELDS:  # too many to test each one: no word for "missing" has a suffix
        distinct = [cell for cell in distinct if "." in cell[-5:-2] or not is_missing(cell)]
    else:
        distinct = [cell for cell in distinct if not is_missing(cell)]
    if codes := declared_missing(column, field, settings):
        distinct = [cell for cell in distinct if code_of(cell) not in codes]
    if field in _USUAL_CODES and (usual := {cell for cell in distinct if fold(cell) in _USUAL_CODES[field]}):
        table.notes.append(f"In {column.name}, {' and '.join(sorted(usual))} was read as missing.")
        distinct = [cell for cell in distinct if cell not in usual]
    if field.endswith("_date"):
        return _parse_dates(table, field, column, distinct, settings)
    parse = _parser(table, field, settings)
    parsed: dict[str, Any] = {}
    for cell in distinct:
        try:
            parsed[cell] = parse(cell)
        except ValueError as error:
            parsed[cell] = error
    return parsed | cells.visit_numbers(distinct) if field == "visit_number" else parsed


def _parser(table: Table, field: str, settings: Settings) -> Callable[[str], object]:
    if field in cells.RANGES:
        return partial(cells.parse_quantity, field=field)
    if field in _PATH_FIELDS:
        folder = os.path.realpath(os.path.dirname(table.path))
        return lambda text: cells.parse_path(text, folder)
    parsers: dict[str, Callable[[str], object]] = {
        "visit_number": cells.parse_visit_number,
        "channel": cells.parse_channel,
        "split": cells.parse_split,
        "language": parse_language,
        "task": partial(cells.parse_task, settings=settings),
        "sex": partial(cells.parse_coded_sex, settings=settings),
        "diagnosis": partial(parse_diagnosis, settings=settings),
    }
    return parsers.get(field, clean)


def _parse_dates(table: Table, field: str, column: Column, distinct: list[str], settings: Settings) -> dict[str, Any]:
    order = order_in_name(column.name) or settings.tables.date_order
    try:
        dates = parse_dates(distinct, order, births=field == "birth_date")
    except AmbiguousDates as error:
        line = table.lines[column.cells.index(error.cell)]
        raise table.error(
            "ambiguous_date", f"No value of {column.name} shows the order. {error}", line or None
        ) from None
    for cell in () if table.separator else swapped_by_spreadsheet(distinct):
        dates[cell] = ValueError(
            f"The spreadsheet may have swapped the day and month of {cell}: in {column.name} it has kept every date "
            "with a day past 12 as text. Check the column, and make all of its cells dates."
        )
    return dates


def _parse_ids(table: Table, column: Column, settings: Settings) -> dict[str, Any]:
    """Ids stay text. Those that differ only in leading zeros or letter case are pointed out."""
    ids: dict[str, Any] = {cell: cells.parse_id(cell, settings) for cell in dict.fromkeys(column.cells)}
    seen: dict[str, str] = {}
    pairs = []
    for cell, name in list(ids.items()):
        first = seen.setdefault(name.casefold().removesuffix(".0").lstrip("0"), cell) if name else cell
        if first != cell and clean(first) != clean(cell):
            if ids[first] != name and not isinstance(ids[first], ValueError):
                pairs.append(f"{first} and {cell}")
            elif settings.tables.id_digits and name.isdigit():
                ids[first] = ids[cell] = ValueError(
                    f"With `id_digits`, the ids {first} and {cell} both become {name}. "
                    "Spell them alike if they are one person; otherwise give one a new id."
                )
    if pairs:
        table.notes.append(f"These ids look alike but count as different people: {'; '.join(pairs[:5])}.")
    return ids
