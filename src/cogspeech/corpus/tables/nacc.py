"""The Uniform Data Set of the National Alzheimer's Coordinating Center: one row for each visit."""

import re

from cogspeech.core.settings import Settings
from cogspeech.corpus.tables.names import assign_own
from cogspeech.corpus.tables.table import Column, Table, TableFormat, first_filled
from cogspeech.corpus.values import as_number, fold

_NOT_COLLECTED = frozenset({"-4", "-4.4"})
_NO_MMSE = {"95": "physical problem", "96": "cognitive or behaviour problem", "97": "other problem", "98": "refusal"}
_NO_SCORE = _NOT_COLLECTED | {"88", "99", *_NO_MMSE}
_RACES = {
    "1": "White",
    "2": "Black or African American",
    "3": "American Indian or Alaska Native",
    "4": "Native Hawaiian or Other Pacific Islander",
    "5": "Asian",
    "6": "Multiracial",
    "50": "Other",
    "99": "",
}
_STATUS = {"1": "control", "2": "other", "3": "mci", "4": "dementia"}
_CAUSE = {"1": "ad", "0": "other"}
# Codes that lie above a variable's scale, each group with the highest value of a scale that can use it.
_HIGH_CODES = (
    (80, {"88", "88.8", "95", "96", "97", "98", "99"}),
    (700, {"777", "888", "888.8", "995", "996", "997", "998", "999"}),
    (5_000, {"7777", "8888", "9999"}),
)
_REACHES_THE_NINETIES = re.compile("AGE|^BP|HRATE|WEIGHT|^TRAIL[AB]$|YRS|NACCDAYS|NACCFDYS", re.IGNORECASE)
_NINE_IS_UNKNOWN = {"naccapoe", "naccne4s", "hispanic", "handed", "maristat", "naccfam", "primlang", "independ"}


def _recognise(table: Table, settings: Settings) -> bool:
    return bool(table.find("NACCID") and table.find("NACCVNUM", "VISITYR", "NACCUDSD", "NACCMMSE", "NACCAGE"))


def _prepare(table: Table, settings: Settings) -> None:
    assign_own(table, settings)
    for column in (*table.columns, *table.fields.values()):
        column.missing = _NOT_COLLECTED | _high_codes(column)
    table.assign("participant_id", table.take("NACCID"))
    table.assign("visit_number", table.find("NACCVNUM"))
    table.assign("visit_date", _dates(table))
    table.assign("age", table.find("NACCAGE"))
    table.assign("site", table.find("NACCADC"))
    if sex := table.take("NACCSEX", "SEX"):
        table.assign("sex", sex.recoded({"1": "male", "2": "female", "8": "", "9": ""}))
    if race := table.take("NACCNIHR", "RACE"):
        table.assign("race", race.recoded(_RACES))
    if mmse := table.take("NACCMMSE", "MMSE"):
        table.assign("mmse", Column(mmse.name, mmse.cells, _NO_SCORE))
        reasons = {cell: _NO_MMSE.get(fold(cell), "") for cell in set(mmse.cells)}
        table.columns.append(Column("mmse_missing_reason", [reasons[cell] for cell in mmse.cells]))
    if moca := table.take("MOCATOTS", "NACCMOCA"):
        table.assign("moca", Column(moca.name, moca.cells, _NO_SCORE))
    table.assign("diagnosis", _diagnoses(table))


def _high_codes(column: Column) -> set[str]:
    name = fold(column.name)
    if name in ("naccid", "naccadc"):
        return set()
    numbers = {fold(cell): number for cell in set(column.cells) if (number := as_number(cell)) is not None}
    groups = _HIGH_CODES[1:] if _REACHES_THE_NINETIES.search(column.name) else _HIGH_CODES
    top = max((n for key, n in numbers.items() if all(key not in codes for _, codes in groups)), default=0)
    return {code for ceiling, codes in groups if top <= ceiling for code in codes} | (
        {"9"} if name in _NINE_IS_UNKNOWN else set()
    )


def _dates(table: Table) -> Column | None:
    whole = table.take("VISITDATE")
    parts = [column for name in ("VISITYR", "VISITMO", "VISITDAY") if (column := table.find(name))]
    if len(parts) < 3:
        return whole
    table.columns = [column for column in table.columns if column not in parts]
    cells = ["-".join(map(fold, row)) if any(row) else "" for row in zip(*(part.cells for part in parts), strict=True)]
    built = Column("visit_date", cells)
    return first_filled([built, whole]) if whole else built


def _diagnoses(table: Table) -> Column | None:
    """Dementia is `ad` where Alzheimer's disease is a cause, `other` where it is not, and else unspecified."""
    status, cause = table.take("NACCUDSD"), table.take("NACCALZD")
    if not status:
        return None
    named = status.recoded(_STATUS)
    if cause:
        causes = {cell: _CAUSE.get(fold(cell), "dementia") for cell in set(cause.cells)}
        named.cells = [
            causes[why] if name == "dementia" else name for name, why in zip(named.cells, cause.cells, strict=True)
        ]
    return named


FORMAT = TableFormat("NACC table", _recognise, _prepare)
